//! File tools, confined to the agent's workspace.

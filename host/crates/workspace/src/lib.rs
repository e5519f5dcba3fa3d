//! File tools, confined to the agent's workspace.

mod edit;
mod tools;

pub use tools::tools;

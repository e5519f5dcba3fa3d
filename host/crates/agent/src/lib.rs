//! The agent loop and the one gate that every tool call passes.

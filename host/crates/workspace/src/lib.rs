//! File tools, confined to the agent's workspace.

mod edit;
mod folder;
mod path;
mod tools;

pub use tools::tools;

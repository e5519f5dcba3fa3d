//! The agent's workspace on disk, for every feature that reads or writes there. No path leaves it.

mod folder;
mod path;

pub use folder::Folder;
pub use path::WorkspacePath;

//! What the daemon and the llama worker say to each other.

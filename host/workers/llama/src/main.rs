//! Runs a GGUF chat model with llama.cpp.

fn main() {}

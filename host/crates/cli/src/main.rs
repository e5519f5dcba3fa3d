//! The sideclaw command and the browser's relay.

fn main() {}

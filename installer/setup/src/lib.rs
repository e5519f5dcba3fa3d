//! Registers the host with browsers, starts them and checks the result.

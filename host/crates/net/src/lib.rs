//! HTTP clients, and guarded requests to destinations that a model chose.

mod client;

pub use client::{describe_error, http};

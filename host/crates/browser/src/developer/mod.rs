//! What the developer tools share: capture, scripts, and the masking and wording of what they find.

pub mod capture;
pub mod http;
pub mod mask;
pub mod script;

use std::time::{SystemTime, UNIX_EPOCH};

use regex::Regex;
use sideclaw_protocol::{Problem, Result};

/// In milliseconds since 1970, as the browser counts.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// Checks a regex argument. None matches everything.
pub fn pattern(given: Option<&str>) -> Result<Regex> {
    Regex::new(given.unwrap_or_default()).map_err(|error| {
        Problem::bad_input(
            format!("The pattern cannot be used: {error}."),
            "Give a regex with no look-around or back-reference, and put \\ before a literal ?, ( or [.",
        )
    })
}

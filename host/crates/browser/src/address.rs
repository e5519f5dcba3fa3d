//! Checks and compares addresses.

use sideclaw_protocol::{Problem, ProblemKind, Result};
use url::{Position, Url};

/// An address that a model or user asks a tab to load.
pub fn requested(text: &str) -> Result<Url> {
    let next_step = "Give a whole address that starts with http:// or https://.";
    let url = Url::parse(text.trim())
        .map_err(|error| Problem::bad_input(format!("The address cannot be used: {error}."), next_step))?;
    if !is_web(&url) {
        let cause = format!("A tab may not be sent to a {}: address.", url.scheme());
        return Err(Problem::new(ProblemKind::Refused, cause, next_step));
    }
    Ok(url)
}

/// An address that the browser gave us.
pub fn reported(text: &str) -> Result<Url> {
    Url::parse(text).map_err(|error| {
        let cause = format!("The tab's address cannot be understood: {error}.");
        Problem::new(ProblemKind::RestrictedPage, cause, "Open a website with tabs_create.")
    })
}

pub fn web(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Files and the like have no origin, so each is its own.
pub fn same_origin(one: &Url, other: &Url) -> bool {
    one.origin() == other.origin() || one[..Position::AfterPath] == other[..Position::AfterPath]
}

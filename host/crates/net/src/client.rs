//! The client for destinations that the user configured, such as providers and the model hub.

use std::error::Error;
use std::sync::LazyLock;
use std::time::Duration;

use sideclaw_protocol::{Problem, Result};

/// Uses the system's roots and proxy. It follows no redirect, since a key must not travel on to
/// another host. Built at first use: loading the roots takes milliseconds.
pub fn http() -> Result<&'static reqwest::Client> {
    static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> = LazyLock::new(|| builder().build());
    CLIENT.as_ref().map_err(|error| Problem::internal(describe_error(error)))
}

pub(crate) fn builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("Sideclaw/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(15))
}

/// The innermost cause, such as "Connection refused". It leaves out the URL, which can hold a secret.
pub fn describe_error(error: &reqwest::Error) -> String {
    match std::iter::successors(error.source(), |&cause| cause.source()).last() {
        Some(cause) => cause.to_string(),
        None => "the request failed".to_owned(),
    }
}

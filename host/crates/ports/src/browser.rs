//! The two sides of the browser feature: what it needs from the daemon, and what chats need from it.

use async_trait::async_trait;
use sideclaw_protocol::browser::Tab;
use sideclaw_protocol::message::{Raw, from_raw, to_raw};
use sideclaw_protocol::{Method, Result};

/// One connection to a browser's extension.
#[async_trait]
pub trait Browser: Send + Sync {
    /// Fails with `ProblemKind::NoBrowser` if the connection ends first. It has no time-out.
    async fn call_raw(&self, method: &'static str, params: Raw) -> Result<Raw>;
}

impl dyn Browser {
    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Output> {
        from_raw(&self.call_raw(M::NAME, to_raw(params)?).await?)
    }
}

#[async_trait]
pub trait Tabs: Send + Sync {
    /// The profile and tab that the user is looking at, or `None` at once if no browser is connected.
    async fn active_tab(&self) -> Option<(String, Tab)>;
}

//! What a tool call would do, in the terms that the permission rules judge.

use async_trait::async_trait;
use sideclaw_protocol::Result;
use url::Url;

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    ListTabs,
    /// Looks at a page that is already open.
    ReadPage(Url),
    /// Clicks, types or otherwise changes an open page, or submits to this address.
    Act(Url),
    /// Requests an address that the model chose, in a tab or directly.
    Visit(Url),
    /// Is led on to an address by a link or a redirect, not by the model's own words.
    Follow(Url),
    /// Connects to an address whose public-looking name resolved to a private network.
    ReachPrivate(Url),
    ReadFile(String),
    WriteFile(String),
    /// Asks the user to approve a plan that acts on these sites.
    ProposePlan(Vec<Url>),
}

/// The permission gate, as one running call sees it.
#[async_trait]
pub trait Gate: Send + Sync {
    /// For effects that show only while the call runs, such as a redirect. It may wait for the user.
    async fn permit(&self, effects: &[Effect]) -> Result<()>;
}

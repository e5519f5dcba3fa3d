//! Whoever is making tool calls: one run of the agent, one MCP client, or one command.

use std::sync::atomic::{AtomicU64, Ordering};

use sideclaw_protocol::{Problem, ProblemKind};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Debug)]
pub struct Actor {
    /// Never used twice by one daemon.
    pub id: u64,
    pub kind: ActorKind,
    /// Whether it has the tools that need `Need::DeveloperTools`.
    pub developer_tools: bool,
    /// Cancel it when the user presses Stop outside the panel, such as on a page.
    pub stop: CancellationToken,
    /// Cancelled when the actor has gone, so that what it held can be released.
    pub ended: CancellationToken,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActorKind {
    Agent,
    /// With the name that the client gave itself.
    Mcp(String),
    Command,
}

impl Actor {
    pub fn new(kind: ActorKind) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let developer_tools = kind != ActorKind::Agent;
        Self { id, kind, developer_tools, stop: CancellationToken::new(), ended: CancellationToken::new() }
    }
}

/// How a call fails once its actor's `stop` is cancelled.
pub fn stopped() -> Problem {
    Problem::new(
        ProblemKind::Refused,
        "The user stopped this work in the browser.",
        "Do not go on with it; ask the user what they would like instead.",
    )
}

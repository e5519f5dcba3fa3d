//! The way to the daemon, which may be killed, stopped or replaced between any two calls.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use sideclaw_home::Home;
use sideclaw_ipc::ConcurrentClient;
use sideclaw_protocol::tool::{LastTab, ListMcpToolsParams, McpCallParams, McpTool, RunToolResponse};
use sideclaw_protocol::{Problem, ProblemKind, Result};

pub struct Daemon {
    home: Home,
    connection: tokio::sync::Mutex<Option<Arc<ConcurrentClient>>>,
    /// Told to the next daemon, or a call without a tab would land in whatever tab the user is on.
    last_tab: Mutex<Option<LastTab>>,
}

impl Daemon {
    pub fn new(home: &Home) -> Result<Self> {
        // Found now, because an upgrade takes the path away from a running program.
        sideclaw_home::program()?;
        Ok(Self { home: home.clone(), connection: None.into(), last_tab: None.into() })
    }

    pub async fn tools(&self) -> Result<Vec<McpTool>> {
        self.connection().await?.call(&ListMcpToolsParams {}).await
    }

    /// Never repeated. Dropping the future ends the call in the daemon.
    pub async fn call(&self, client: String, name: String, arguments: Value) -> Result<RunToolResponse> {
        let connection = self.connection().await?;
        let last_tab = self.last_tab.lock().unwrap().clone();
        let response = connection.call(&McpCallParams { client, name, arguments, last_tab }).await;
        let response = response.map_err(|problem| if connection.is_open() { problem } else { interrupted() })?;
        *self.last_tab.lock().unwrap() = response.last_tab;
        Ok(response.result)
    }

    async fn connection(&self) -> Result<Arc<ConcurrentClient>> {
        let mut connection = self.connection.lock().await;
        if let Some(open) = connection.as_ref().filter(|connection| connection.is_open()) {
            return Ok(open.clone());
        }
        Ok(connection.insert(Arc::new(ConcurrentClient::connect_or_start(&self.home).await?)).clone())
    }
}

fn interrupted() -> Problem {
    Problem::new(
        ProblemKind::Unreachable,
        "The Sideclaw daemon went away during this call, so it may or may not have happened.",
        "The next call starts it again. Check with page_snapshot or tabs_list before you repeat an action.",
    )
}

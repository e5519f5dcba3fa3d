//! The model that runs on this computer.

use std::sync::Arc;

use async_trait::async_trait;
use sideclaw_home::Config;
use sideclaw_ports::{Model, Models, OnModelEvent, Router};
use sideclaw_protocol::{Problem, Result};
use sideclaw_supervisor::Supervisor;

pub struct LocalModels;

impl LocalModels {
    pub fn new(_config: Arc<Config>, _supervisor: Arc<Supervisor>) -> Arc<Self> {
        Arc::new(Self)
    }

    pub fn routes(self: &Arc<Self>, _router: &mut Router) {}
}

#[async_trait]
impl Models for LocalModels {
    async fn default_model(&self, _on_event: OnModelEvent<'_>) -> Result<Arc<dyn Model>> {
        Err(Problem::internal("this build has no local model"))
    }
}

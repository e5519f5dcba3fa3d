//! Remote model providers.

use std::sync::Arc;

use async_trait::async_trait;
use sideclaw_home::Config;
use sideclaw_ports::{Model, Models, OnModelEvent, Router, Secrets};
use sideclaw_protocol::Result;

pub struct Providers {
    local: Arc<dyn Models>,
}

impl Providers {
    pub fn new(_config: Arc<Config>, _secrets: Arc<dyn Secrets>, local: Arc<dyn Models>) -> Arc<Self> {
        Arc::new(Self { local })
    }

    pub fn routes(self: &Arc<Self>, _router: &mut Router) {}
}

#[async_trait]
impl Models for Providers {
    async fn default_model(&self, on_event: OnModelEvent<'_>) -> Result<Arc<dyn Model>> {
        self.local.default_model(on_event).await
    }
}

//! The connected browser profiles.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use sideclaw_ports::{AnyTool, Browser, Tabs};
use sideclaw_protocol::browser::{ListTabsParams, Tab};
use sideclaw_protocol::message::BrowserHello;
use sideclaw_protocol::status::BrowserStatus;

pub struct Browsers {
    connected: Mutex<Vec<(u64, BrowserHello, Arc<dyn Browser>)>>,
}

impl Browsers {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { connected: Mutex::default() })
    }

    pub fn connect(&self, connection: u64, hello: BrowserHello, browser: Arc<dyn Browser>) {
        let mut connected = self.connected.lock().unwrap();
        connected.retain(|(_, other, _)| other.profile != hello.profile);
        connected.push((connection, hello, browser));
    }

    pub fn disconnect(&self, connection: u64) {
        self.connected.lock().unwrap().retain(|(id, ..)| *id != connection);
    }

    pub fn status(&self) -> Vec<BrowserStatus> {
        let hellos = self.connected.lock().unwrap().iter().map(|(_, hello, _)| hello.clone()).collect::<Vec<_>>();
        hellos
            .into_iter()
            .map(|BrowserHello { profile, label, version }| BrowserStatus { profile, label, version })
            .collect()
    }

    pub fn tools(self: &Arc<Self>) -> Vec<Arc<dyn AnyTool>> {
        Vec::new()
    }
}

#[async_trait]
impl Tabs for Browsers {
    async fn active_tab(&self) -> Option<(String, Tab)> {
        let (_, hello, browser) = self.connected.lock().unwrap().last()?.clone();
        let tabs = browser.call(&ListTabsParams {}).await.ok()?;
        Some((hello.profile, tabs.into_iter().find(|tab| tab.active)?))
    }
}

//! The browser tools: each one's arguments and effects.

mod click;
mod navigate;
mod screenshot;
mod snapshot;
mod tabs;
mod type_text;

use std::sync::Arc;

use sideclaw_ports::AnyTool;

use crate::Browsers;

pub fn all(browsers: &Arc<Browsers>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(snapshot::PageSnapshot(browsers.clone())),
        Arc::new(click::PageClick(browsers.clone())),
        Arc::new(type_text::PageType(browsers.clone())),
        Arc::new(navigate::PageNavigate(browsers.clone())),
        Arc::new(screenshot::PageScreenshot(browsers.clone())),
        Arc::new(tabs::TabsList(browsers.clone())),
        Arc::new(tabs::TabsCreate(browsers.clone())),
    ]
}

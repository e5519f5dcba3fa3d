//! Tools that read the web without the browser.

mod fetch;
mod markdown;
mod parse;
mod table;

use std::sync::Arc;

use sideclaw_ports::AnyTool;

pub fn tools() -> Vec<Arc<dyn AnyTool>> {
    vec![Arc::new(fetch::WebFetch)]
}

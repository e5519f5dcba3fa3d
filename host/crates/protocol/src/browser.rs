//! The primitives that the daemon calls in a browser.

use serde::{Deserialize, Serialize};

use crate::method::methods;

methods! {
    "tabs.list": ListTabsParams => Vec<Tab>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Tab {
    pub tab_id: i64,
    pub url: String,
    pub title: String,
    pub active: bool,
    pub window_id: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ListTabsParams {}

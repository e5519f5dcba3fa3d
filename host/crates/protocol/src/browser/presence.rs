//! Showing the user which tabs are in use, and hearing what they do about it.

use serde::{Deserialize, Serialize};

/// Every claimed tab of the profile. Any other tab is put back as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ShowClaimsParams {
    pub tabs: Vec<ClaimedTab>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ClaimedTab {
    pub tab_id: i64,
    /// The name of the MCP client that holds it, if one does.
    pub client: Option<String>,
    /// What the user is being asked to do there.
    pub request: Option<String>,
}

/// From a browser to the daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReportParams {
    pub tab_id: i64,
    pub news: TabNews,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum TabNews {
    Stop,
    Done,
    /// The browser has one bar for all the tabs that are being debugged.
    DebuggerBarDismissed,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ActivateTabParams {
    pub tab_id: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CloseTabParams {
    pub tab_id: i64,
    /// The tab is left open if it is no longer on this address's origin.
    pub url: String,
}

//! The contents of `config.toml`. Field names are the file's keys, so they are in snake case.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The provider name that stands for the model on this computer.
pub const LOCAL: &str = "local";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A name under `providers`, or "local". Until the user chooses, the local model answers.
    pub default_provider: Option<String>,
    pub mode: Mode,
    /// How many model requests one message may lead to.
    pub step_limit: u32,
    pub always_allow: Vec<String>,
    /// Gives the agent the tools for scripts, the console and the network.
    pub developer_tools: bool,
    /// A name from the catalogue, in place of the best one that fits this machine.
    pub local_model: Option<String>,
    pub providers: BTreeMap<String, Provider>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_provider: None,
            mode: Mode::Ask,
            step_limit: 100,
            always_allow: Vec::new(),
            developer_tools: false,
            local_model: None,
            providers: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Plan,
    Ask,
    Auto,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub api: Api,
    pub base_url: String,
    pub model: String,
    /// The model's context window in tokens.
    pub context: Option<u32>,
    /// Whether the model takes images, where its preset does not know or is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub vision: Option<bool>,
    /// Further fields for each request, such as a vendor's reasoning switch. A draft without it keeps the saved one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub extra_body: Option<BTreeMap<String, serde_json::Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    OpenaiChat,
    Anthropic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GetSettingsParams {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChangeSettingsParams {
    DefaultProvider { name: String },
    Mode { mode: Mode },
    StepLimit { steps: u32 },
    DeveloperTools { enabled: bool },
    AlwaysAllow { site: String, allowed: bool },
}

//! `page_click`.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use sideclaw_ports::{Action, Tool, ToolContext};
use sideclaw_protocol::browser::{ClickParams, MouseButton};
use sideclaw_protocol::{Problem, Result};

use crate::tab::ChosenTab;
use crate::{Browsers, action, report};

pub struct PageClick(pub Arc<Browsers>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Args {
    uid: Option<String>,
    selector: Option<String>,
    button: Option<Button>,
    scroll_into_view: Option<bool>,
    force: Option<bool>,
    timeout_ms: Option<u64>,
    include_snapshot: Option<bool>,
    tab_id: Option<i64>,
    profile: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Middle,
}

#[async_trait]
impl Tool for PageClick {
    type Args = Args;
    const NAME: &'static str = "page_click";
    const DESCRIPTION: &'static str = "Click a control, by uid or CSS selector.";
    const CONCURRENT: bool = false;

    async fn prepare(&self, args: Args, context: &ToolContext) -> Result<Action> {
        let limit = action::wait_limit(args.timeout_ms)?;
        let tab = ChosenTab::choose(&self.0, args.profile, args.tab_id, context).await?;
        let locator = action::locator(&tab, args.uid, args.selector)?.ok_or_else(|| {
            Problem::bad_input("No control was named.", "Give a uid from page_snapshot, or a selector.")
        })?;
        let target = action::locate(&tab, locator, limit).await?;
        let effects = action::effects(&tab, &target, target.click_submits_to.as_deref(), target.link.as_deref())?;
        let params = ClickParams {
            tab_id: tab.id,
            target,
            button: match args.button {
                None | Some(Button::Left) => MouseButton::Left,
                Some(Button::Right) => MouseButton::Right,
                Some(Button::Middle) => MouseButton::Middle,
            },
            scroll_into_view: args.scroll_into_view.unwrap_or(true),
            force: args.force.unwrap_or(false),
        };
        Ok(Action::new(action::label(&params.target), effects.clone(), move |gate| async move {
            tab.take_focus();
            let changes = action::attempt(&tab, &params.target, &params, limit).await?;
            let done = format!("Clicked {}.", report::control(&params.target));
            action::conclude(&tab, &*gate, &effects, done, &changes, args.include_snapshot.unwrap_or(false)).await
        }))
    }
}

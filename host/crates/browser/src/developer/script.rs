//! Runs a caller's script in one frame of a tab.

use std::time::Duration;

use regex::Regex;
use sideclaw_ports::Effect;
use sideclaw_protocol::browser::developer::{EvaluateParams, Evaluated, FindFrameParams, FrameAddress};
use sideclaw_protocol::{Problem, ProblemKind, Result};
use url::Url;

use super::{mask, pattern};
use crate::address;
use crate::job;
use crate::tab::ChosenTab;

const MAX_SCRIPT_BYTES: usize = 100_000;

/// A `frame` argument.
pub enum FrameChoice {
    Top,
    Focused,
    Matching(Regex),
}

impl FrameChoice {
    pub fn parse(frame: Option<&str>) -> Result<Self> {
        match frame {
            None | Some("" | "top") => Ok(Self::Top),
            Some("focused") => Ok(Self::Focused),
            other => pattern(other).map(Self::Matching),
        }
    }

    /// A pattern prefers a child frame, since the top one has a name of its own.
    pub async fn find(&self, tab: &ChosenTab) -> Result<FrameAddress> {
        let focused = matches!(self, Self::Focused);
        let frames = tab.profile.read(&FindFrameParams { tab_id: tab.id, focused }).await?;
        let found = match self {
            Self::Top | Self::Focused => frames.first(),
            Self::Matching(pattern) => {
                frames.iter().skip(1).chain(frames.first()).find(|frame| pattern.is_match(&mask::address(&frame.url)))
            }
        };
        found.cloned().ok_or_else(|| {
            let known: Vec<_> = frames.iter().take(20).filter_map(|frame| address::web(&frame.url)).collect();
            let origins: Vec<_> = known.iter().map(|url| url.origin().ascii_serialization()).collect();
            let cause = format!("No such frame was found. The tab's frames are from: {}.", origins.join(", "));
            Problem::new(ProblemKind::NotFound, cause, "Set frame to top, focused, or a regex for its address.")
        })
    }
}

pub struct Script {
    pub url: Url,
    pub await_promise: bool,
    pub by_value: bool,
    frame: FrameChoice,
    expression: String,
}

impl Script {
    pub async fn prepare(tab: &ChosenTab, frame: Option<&str>, expression: String) -> Result<Self> {
        if expression.trim().is_empty() || expression.len() > MAX_SCRIPT_BYTES {
            let next_step = format!("Give JavaScript of up to {MAX_SCRIPT_BYTES} bytes.");
            return Err(Problem::bad_input("The expression is empty or too long.", next_step));
        }
        let frame = FrameChoice::parse(frame)?;
        let url = address::reported(&frame.find(tab).await?.url)?;
        Ok(Self { url, await_promise: true, by_value: true, frame, expression })
    }

    pub fn effect(&self) -> Effect {
        Effect::RunScript(self.url.clone())
    }

    /// It can be run again, in whatever page of the permitted origin the frame then shows.
    pub async fn run(&self, tab: &ChosenTab, limit: Duration) -> Result<Evaluated> {
        let FrameAddress { document_id, url } = self.frame.find(tab).await?;
        if !address::same_origin(&self.url, &address::reported(&url)?) {
            let cause = "The frame went to another site after the call was made, so the script was not run.";
            return Err(Problem::new(ProblemKind::Refused, cause, "Take a page_snapshot, and call it again."));
        }
        let evaluate = |job| async move {
            let params = EvaluateParams {
                job,
                tab_id: tab.id,
                document_id,
                expression: self.expression.clone(),
                await_promise: self.await_promise,
                by_value: self.by_value,
                timeout_ms: limit.as_millis() as u64,
            };
            tab.profile.act(&params, limit).await
        };
        let evaluated = job::run(&tab.profile, evaluate).await?;
        Ok(Evaluated { text: mask::text(&evaluated.text), ..evaluated })
    }
}

//! Runs the tool calls of one reply, and records a result for each.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use sideclaw_ports::{Effect, ToolContext};
use sideclaw_protocol::chat::{Body, Finish, ToolCall, ToolResult};
use sideclaw_protocol::event::{ChatEvent, RunningTool};
use sideclaw_protocol::tool::Content;
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::gate::CallGate;
use crate::repeats::Step;
use crate::toolbox::Resolved;
use crate::{Chat, Toolbox};

const MOST_AT_ONCE: usize = 8;

pub(crate) struct Calls<'a> {
    pub chat: &'a Arc<dyn Chat>,
    pub toolbox: &'a Toolbox,
    pub context: &'a ToolContext,
    /// In bytes of text.
    pub result_limit: usize,
}

impl Calls<'_> {
    /// Neighbouring concurrent calls run together. The others wait their turn, since a click must
    /// come after the typing that the model put before it. `warning` is added to the last result.
    pub async fn run_all(&self, calls: &[ToolCall], finish: Finish, warning: Option<&str>) -> Result<Step> {
        let mut resolved: Vec<_> = calls.iter().map(|call| (call, self.toolbox.resolve(call, finish))).collect();
        let mut step = Step::default();
        let mut a_change_failed = false;
        while !resolved.is_empty() {
            let concurrent =
                resolved.iter().take_while(|(_, call)| call.as_ref().is_ok_and(Resolved::concurrent)).count();
            let group: Vec<_> = resolved
                .drain(..concurrent.max(1))
                .map(|(call, resolved)| {
                    let warning = warning.filter(|_| calls.last().is_some_and(|last| last.id == call.id));
                    self.run_and_record(call, resolved, a_change_failed, warning)
                })
                .collect();
            let done: Vec<Done> = stream::iter(group).buffer_unordered(MOST_AT_ONCE).try_collect().await?;
            for Done { tool, failed, fingerprint } in done {
                a_change_failed |= failed && concurrent == 0;
                step = Step { tool, fingerprint: step.fingerprint.wrapping_add(fingerprint) };
            }
        }
        Ok(step)
    }

    async fn run_and_record(
        &self,
        call: &ToolCall,
        resolved: Result<Resolved<'_>>,
        a_change_failed: bool,
        warning: Option<&str>,
    ) -> Result<Done> {
        let tool = resolved.as_ref().map_or(call.name.as_str(), |resolved| resolved.tool.name()).to_owned();
        let mut result = self.run(&call.id, resolved, a_change_failed).await;
        shorten(&mut result.content, self.result_limit);
        let done = Done { tool, failed: result.is_error, fingerprint: fingerprint(call, &result) };
        result.content.extend(warning.map(Content::text));
        self.chat.append(Body::ToolResult(result))?;
        Ok(done)
    }

    /// The one path from a model's call to its execution.
    pub async fn run(&self, call_id: &str, resolved: Result<Resolved<'_>>, a_change_failed: bool) -> ToolResult {
        let mut result = ToolResult {
            call_id: call_id.to_owned(),
            content: Vec::new(),
            is_error: false,
            target: String::new(),
            outside_text: false,
        };
        let attempt = async {
            let Resolved { tool, arguments } = resolved?;
            let action = tool.prepare_json(arguments.clone(), self.context).await?;
            result.target.clone_from(&action.target);
            result.outside_text = action.effects.iter().any(brings_outside_text);
            if a_change_failed && action.effects.iter().any(|effect| matches!(effect, Effect::Act(_))) {
                return Err(Problem::new(
                    ProblemKind::Refused,
                    "This was not run, because an earlier call of the same reply failed.",
                    "Deal with that failure first.",
                ));
            }
            let running = RunningTool { call_id: call_id.to_owned(), target: action.target.clone() };
            self.chat.show(ChatEvent::ToolStarted { tool: running.clone() });
            // Otherwise a crash could leave an action that the chat knows nothing of.
            self.chat.commit()?;
            let gate = CallGate { chat: self.chat.clone(), tool: tool.name(), call: running, arguments };
            action.run_through(Arc::new(gate)).await
        };
        match attempt.await {
            Ok(output) => result.content = output.content,
            Err(problem) => {
                // These errors can quote a page: the element in the way, a dialog, a title.
                result.outside_text |= matches!(problem.kind, ProblemKind::Page | ProblemKind::RestrictedPage);
                (result.content, result.is_error) = (vec![Content::text(problem.to_string())], true);
            }
        }
        result
    }
}

struct Done {
    tool: String,
    failed: bool,
    fingerprint: u64,
}

fn brings_outside_text(effect: &Effect) -> bool {
    match effect {
        Effect::ListTabs | Effect::ReadPage(_) | Effect::Act(_) => true,
        Effect::Visit(_) | Effect::Follow(_) | Effect::ReachPrivate(_) => true,
        // A page's text may have been saved there in another chat.
        Effect::ReadFile(_) => true,
        Effect::WriteFile(_) | Effect::ProposePlan(_) => false,
    }
}

fn fingerprint(call: &ToolCall, result: &ToolResult) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&call.name, &call.arguments).hash(&mut hasher);
    for part in &result.content {
        let (Content::Text { text: data } | Content::Image { base64: data, .. }) = part;
        data.hash(&mut hasher);
    }
    hasher.finish()
}

fn shorten(content: &mut [Content], limit: usize) {
    for part in content {
        if let Content::Text { text } = part
            && text.len() > limit
        {
            let kept = text.floor_char_boundary(limit);
            let left = text.len() - kept;
            text.truncate(kept);
            *text +=
                &format!("\n[Cut to fit your context: {left} more bytes. Ask the tool for a later or smaller part.]");
        }
    }
}

//! The loop: stream a reply, run its tools, take in what the user typed meanwhile, repeat.

use std::sync::Arc;

use sideclaw_ports::{Model, ModelEvent, ModelRequest, Models, Need, ToolContext};
use sideclaw_protocol::chat::{AssistantMessage, Block, Body, Epoch, Finish, Notice};
use sideclaw_protocol::event::ChatEvent;
use sideclaw_protocol::settings::Settings;
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::calls::Calls;
use crate::repeats::Repeats;
use crate::transcript::{self, calls_of};
use crate::{Chat, Toolbox, excerpt, prompt};

pub struct Run<'a> {
    pub chat: Arc<dyn Chat>,
    pub models: &'a dyn Models,
    pub toolbox: &'a Toolbox,
    pub context: ToolContext,
    pub settings: Settings,
}

impl Run<'_> {
    /// Returns the notice that ends the run, if it did not end with an answer.
    pub async fn finish(&self) -> Result<Option<Notice>> {
        let model = self.models.default_model(&|event| self.show(event)).await?;
        let toolbox = Arc::new(self.toolbox.for_run(|need| match need {
            Need::DeveloperTools => self.settings.developer_tools,
            Need::Vision => model.info().vision,
        }));
        self.begin_epoch(&*model, &toolbox)?;
        let calls =
            Calls { chat: &self.chat, toolbox: &toolbox, context: self.context.clone(), asking: Arc::default() };

        let (mut steps, mut repeats) = (0, Repeats::default());
        self.chat.take_queued()?;
        loop {
            if steps == 0 && model.info().simple {
                excerpt::attach(&calls).await?;
            }
            let reply = self.ask_model(&*model).await?;
            let wanted: Vec<_> = calls_of(&reply.blocks).cloned().collect();
            let finish = reply.finish;
            self.chat.append(Body::Assistant(reply))?;
            let step = calls.run_all(&wanted, finish, repeats.warning(), model.info().context_tokens).await?;
            let stuck_on = repeats.record(step);
            steps += 1;

            if self.chat.take_queued()? {
                (steps, repeats) = (0, Repeats::default());
            } else if wanted.is_empty() {
                return Ok(None);
            } else if let Some(tool) = stuck_on {
                return Ok(Some(Notice::Repeating { tool }));
            } else if steps >= self.settings.step_limit {
                return Ok(Some(Notice::StepLimit { steps }));
            }
        }
    }

    /// A new one begins when the model changes, or the prompt does, which names the tools.
    fn begin_epoch(&self, model: &dyn Model, toolbox: &Toolbox) -> Result<()> {
        let (info, entries) = (model.info(), self.chat.entries());
        let system = prompt::system(info, toolbox);
        if transcript::epoch(&entries).is_some_and(|epoch| epoch.model == info.id && epoch.system == system) {
            return Ok(());
        }
        self.chat.append(Body::Epoch(Epoch {
            model: info.id.clone(),
            system,
            tools: prompt::listed_tools(info, toolbox),
        }))
    }

    async fn ask_model(&self, model: &dyn Model) -> Result<AssistantMessage> {
        let entries = self.chat.entries();
        let epoch = transcript::epoch(&entries).ok_or_else(|| Problem::internal("the chat has no epoch"))?;
        let messages = transcript::messages(&entries, model.info().simple);
        let request = ModelRequest { system: &epoch.system, tools: &epoch.tools, messages: &messages };
        let mut reply = model.reply(request, &|event| self.show(event)).await?;
        if !reply.blocks.iter().any(Block::is_output) {
            return Err(empty_reply(reply.finish));
        }
        transcript::make_call_ids_unique(&mut reply.blocks, &entries);
        reply.blocks.retain(|block| !matches!(block, Block::Text { text } if text.is_empty()));
        Ok(reply)
    }

    fn show(&self, event: ModelEvent) {
        match event {
            ModelEvent::Text(text) => self.chat.show(ChatEvent::Text { text }),
            ModelEvent::Reasoning(text) => self.chat.show(ChatEvent::Reasoning { text }),
            ModelEvent::Progress(progress) => self.chat.show(ChatEvent::Progress { progress }),
            // A store that cannot take this fails the run at its next entry.
            ModelEvent::Info(text) => drop(self.chat.append(Body::Notice { notice: Notice::Info { text } })),
        }
    }
}

fn empty_reply(finish: Finish) -> Problem {
    let (cause, next_step) = match finish {
        Finish::Refusal => ("The model declined to answer.", "Rephrase the request, or choose another model."),
        Finish::Length => ("The model reached its output limit before it answered.", "Ask for less at a time."),
        _ => ("The model sent an empty reply.", "Send a message to try again, or choose another model."),
    };
    Problem::new(ProblemKind::Provider, cause, next_step)
}

//! A run's life outside the loop: its task, what it has shown, its approvals, and its end.

use std::collections::{BTreeSet, HashMap};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::poll_fn;
use sideclaw_policy::{Site, Standing};
use sideclaw_ports::{Actor, ActorKind, Focus, ToolContext};
use sideclaw_protocol::chat::{Answer, Approval, AssistantMessage, Block, Body, Entry, Finish, Notice};
use sideclaw_protocol::event::{ChatEvent, RunState};
use sideclaw_protocol::settings::Mode;
use sideclaw_protocol::{Problem, ProblemKind, Result};
use tokio::sync::oneshot;
use tokio::time::sleep;

use crate::chat::{Chat, State};
use crate::log::Log;
use crate::{now, random_name};

const COMMIT_DELAY: Duration = Duration::from_millis(2);
const APPROVAL_WAIT: Duration = Duration::from_secs(10 * 60);

/// What the sender of a message decided for the run.
pub(crate) struct Terms {
    /// `None` follows the settings, also when they change in mid-run.
    pub mode: Option<Mode>,
    pub allow_sites: BTreeSet<Site>,
    pub attended: bool,
    /// The browser and tab that the message was sent from.
    pub focus: Focus,
}

pub(crate) struct ActiveRun {
    /// The id of the last entry before the run.
    start: u64,
    pub terms: Terms,
    pub shown: RunState,
    pub answers: HashMap<String, oneshot::Sender<Answer>>,
    pub actor: Actor,
    pub store_failure: Option<Problem>,
    /// Hears how the run's first commit went, which holds the message that started it.
    pub acknowledge: Option<oneshot::Sender<Result<()>>>,
    /// Where the run's tools work, and where they go next because the user spoke from another tab.
    focus: Arc<Mutex<Focus>>,
    next_focus: Option<Focus>,
}

impl ActiveRun {
    pub fn new(start: u64, terms: Terms) -> Self {
        let (shown, answers) = Default::default();
        let (actor, focus) = (Actor::new(ActorKind::Agent), Arc::new(Mutex::new(terms.focus.clone())));
        Self { start, terms, shown, answers, actor, store_failure: None, acknowledge: None, focus, next_focus: None }
    }

    /// Takes in the terms of a message that was sent during the run.
    pub fn join(&mut self, newer: Terms) {
        let terms = &mut self.terms;
        terms.mode = newer.mode.or(terms.mode);
        terms.allow_sites.extend(newer.allow_sites);
        terms.attended |= newer.attended;
        if newer.focus.tab_id.is_some() && newer.focus != terms.focus {
            terms.focus = newer.focus.clone();
            self.next_focus = Some(newer.focus);
        }
    }

    /// Keeps what a panel that opens in mid-run must be told.
    pub fn remember(&mut self, event: &ChatEvent) {
        let shown = &mut self.shown;
        shown.progress = None;
        match event {
            ChatEvent::Text { text } => shown.text += text,
            ChatEvent::Reasoning { text } => shown.reasoning += text,
            ChatEvent::Progress { progress } => shown.progress = Some(progress.clone()),
            ChatEvent::ToolStarted { tool } => shown.tools.push(tool.clone()),
            ChatEvent::ApprovalNeeded { approval } => shown.approvals.push((**approval).clone()),
            ChatEvent::Entry { entry } => match &entry.body {
                Body::Assistant(_) => *shown = RunState::default(),
                Body::ToolResult(result) => shown.tools.retain(|tool| tool.call_id != result.call_id),
                Body::Approval { approval, .. } => shown.approvals.retain(|open| open.id != approval.id),
                _ => {}
            },
            _ => {}
        }
    }

    fn partial_reply(&self) -> Option<Body> {
        let RunState { text, reasoning, .. } = self.shown.clone();
        let reasoning = (!reasoning.is_empty()).then_some(Block::Reasoning { text: reasoning, opaque: None });
        let blocks: Vec<_> = reasoning.into_iter().chain((!text.is_empty()).then_some(Block::Text { text })).collect();
        let reply = AssistantMessage { blocks, finish: Finish::Interrupted, usage: Default::default() };
        (!reply.blocks.is_empty()).then_some(Body::Assistant(reply))
    }
}

/// Starts the run for the message that was just appended. The run belongs to the daemon: it goes on
/// whether or not anyone watches. The result tells when the message is on disk, which the model's
/// request does not wait for.
pub(crate) fn start(chat: &Arc<Chat>, state: &mut State, mut run: ActiveRun) -> oneshot::Receiver<Result<()>> {
    let (acknowledge, stored) = oneshot::channel();
    run.acknowledge = Some(acknowledge);
    let (actor, focus, ending) = (run.actor.clone(), run.focus.clone(), run.actor.ended.clone().drop_guard());
    state.run = Some(run);
    chat.show(state, ChatEvent::RunStarted);

    let chat = chat.clone();
    let workspace = chat.shared.services.workspace.clone();
    let context = ToolContext { actor, workspace, focus, result_bytes: usize::MAX };
    tokio::spawn(async move {
        let _ending = ending;
        while !end(&chat, committing(&chat, attempt(&chat, context.clone())).await) {}
    });
    stored
}

/// Commits what `work` appends once it has waited a moment, so that entries close in time share a commit.
async fn committing<T>(chat: &Chat, work: impl Future<Output = T>) -> T {
    let (mut work, mut delay) = (pin!(work), None);
    poll_fn(|waker| {
        let polled = work.as_mut().poll(waker);
        let mut state = chat.lock();
        if state.log.as_ref().is_none_or(Log::is_stored) {
            delay = None;
        } else if polled.is_ready()
            || delay.get_or_insert_with(|| Box::pin(sleep(COMMIT_DELAY))).poll_unpin(waker).is_ready()
        {
            delay = None;
            // A failure cancels the run.
            let _ = chat.commit(&mut state);
        }
        polled
    })
    .await
}

/// The notice that ends the run, if it does not end with an answer.
async fn attempt(chat: &Arc<Chat>, context: ToolContext) -> Option<Notice> {
    let stop = context.actor.stop.clone();
    match stop.run_until_cancelled(AssertUnwindSafe(drive(chat, context)).catch_unwind()).await {
        None => Some(Notice::Stopped),
        Some(Ok(Ok(notice))) => notice,
        Some(Ok(Err(problem))) => Some(Notice::Failed { problem }),
        Some(Err(_)) => Some(Notice::Failed { problem: Problem::internal("the run crashed") }),
    }
}

async fn drive(chat: &Arc<Chat>, mut context: ToolContext) -> Result<Option<Notice>> {
    let services = &chat.shared.services;
    let settings = services.config.read()?;
    context.actor.developer_tools = settings.developer_tools;
    let run = sideclaw_agent::Run {
        chat: chat.clone(),
        models: &*services.models,
        toolbox: &services.toolbox,
        context,
        settings,
    };
    run.finish().await
}

/// Returns false when a message came just after the answer, so that the run must go on.
fn end(chat: &Chat, notice: Option<Notice>) -> bool {
    let mut state = chat.lock();
    let ended = match notice {
        None if state.log.as_ref().is_some_and(|log| !log.queue.is_empty()) => return false,
        None => Ok(()),
        Some(notice) => {
            // A provider's error can quote the prompt, so only its kind is logged.
            if let Notice::Failed { problem } = &notice {
                tracing::warn!(kind = ?problem.kind, "a run failed");
            }
            let partial_reply = state.run.as_ref().and_then(ActiveRun::partial_reply);
            chat.change_log(&mut state, |log| log.end_early(partial_reply, notice))
        }
    };
    // If not even the message was stored, its sender has been told.
    let began = state.run.as_ref().is_some_and(|run| state.last_shown > run.start);
    if let Err(problem) = ended.and_then(|()| chat.commit(&mut state))
        && began
    {
        // Watchers must still hear why. The chat's next load puts its own ending under this id.
        let (last, body) = (state.last_shown, Body::Notice { notice: Notice::Failed { problem } });
        let entry = Arc::new(Entry { id: last + 1, parent: Some(last), time: now(), body });
        chat.show(&mut state, ChatEvent::Entry { entry });
    }
    state.run = None;
    chat.show(&mut state, ChatEvent::RunEnded);
    true
}

#[async_trait]
impl sideclaw_agent::Chat for Chat {
    fn entries(&self) -> Vec<Arc<Entry>> {
        self.lock().log.as_ref().map(|log| log.entries.clone()).unwrap_or_default()
    }

    fn append(&self, body: Body) -> Result<()> {
        self.change_log(&mut self.lock(), |log| log.append(body))
    }

    fn commit(&self) -> Result<()> {
        self.commit(&mut self.lock())
    }

    fn take_queued(&self) -> Result<bool> {
        let mut state = self.lock();
        if state.log.as_ref().is_none_or(|log| log.queue.is_empty()) {
            return Ok(false);
        }
        if let Some(run) = &mut state.run
            && let Some(next) = run.next_focus.take()
        {
            *run.focus.lock().unwrap() = next;
        }
        self.change_log(&mut state, Log::take_queue).map(|()| true)
    }

    fn show(&self, event: ChatEvent) {
        self.show(&mut self.lock(), event);
    }

    fn standing(&self) -> Result<Standing> {
        let settings = self.shared.services.config.read()?;
        let State { log: Some(log), run: Some(run), .. } = &mut *self.lock() else { return Err(self.missing()) };
        let mut standing = log.standing(run.start);
        standing.mode = run.terms.mode.unwrap_or(settings.mode);
        standing.planned.extend(run.terms.allow_sites.iter().cloned());
        standing.trusted.extend(settings.always_allow.iter().filter_map(|site| Site::parse(site).ok()));
        Ok(standing)
    }

    async fn ask(&self, approval: Approval) -> Result<Answer> {
        let approval = Approval { id: random_name()?, expires: now() + APPROVAL_WAIT.as_millis() as u64, ..approval };
        let (id, (sender, mut answer)) = (approval.id.clone(), oneshot::channel());
        {
            let mut state = self.lock();
            let Some(run) = state.run.as_mut().filter(|run| run.terms.attended) else {
                return Err(Problem::new(
                    ProblemKind::Refused,
                    format!(
                        "This needs the user's approval for {}, and nobody is there to ask.",
                        approval.sites.join(", ")
                    ),
                    "Tell the user, who can ask again from the panel or a terminal, or pass --allow-site.",
                ));
            };
            run.answers.insert(id.clone(), sender);
            self.show(&mut state, ChatEvent::ApprovalNeeded { approval: approval.into() });
        }
        if let Ok(answer) = tokio::time::timeout(APPROVAL_WAIT, &mut answer).await {
            return answer.map_err(Problem::internal);
        }
        match self.answer(&id, Answer::Deny) {
            // The user answered at the last moment.
            Err(problem) => answer.try_recv().map_err(|_| problem),
            Ok(()) => Err(Problem::new(
                ProblemKind::Refused,
                format!("The user did not answer within {} minutes.", APPROVAL_WAIT.as_secs() / 60),
                "Tell them what is left to do.",
            )),
        }
    }
}

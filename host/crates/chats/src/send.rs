//! Takes a user's message: stores it, then starts a run or joins the one that is going.

use std::sync::Arc;

use sideclaw_policy::Site;
use sideclaw_ports::{Caller, Focus};
use sideclaw_protocol::chat::{Body, PageContext, SendParams, SendResponse, UserMessage};
use sideclaw_protocol::event::Event;
use sideclaw_protocol::settings::Mode;
use sideclaw_protocol::{Problem, Result};
use tokio::sync::oneshot;

use crate::chat::State;
use crate::log::Log;
use crate::run::{self, ActiveRun, Terms};
use crate::{Chats, random_name};

const LONGEST_NAME: usize = 200;
/// Also the most that can wait in a chat's queue. JSON can make text six times as long, and an
/// entry must fit a frame.
const LONGEST_MESSAGE: usize = 10 << 20;
const MOST_QUEUED: usize = 100;

impl Chats {
    pub(crate) async fn send(self: Arc<Self>, params: SendParams, caller: Caller) -> Result<SendResponse> {
        let services = &self.shared.services;
        let typed_bytes = params.text.len();
        let parts = [Some(params.text), params.pasted].into_iter().flatten().filter(|part| !part.is_empty());
        let text = parts.collect::<Vec<_>>().join("\n\n");
        check_text(&text)?;
        let name = params.chat.or(params.id.clone()).map_or_else(random_name, check_name)?;
        let allow_sites = params.allow_sites.iter().map(|site| Site::parse(site)).collect::<Result<_>>()?;

        let (profile, page) = match params.page {
            Some(page) => (caller.profile.clone(), page),
            None => {
                let (profile, tab) = services.tabs.active_tab().await.unzip();
                (profile, PageContext { tab, ..Default::default() })
            }
        };
        let focus = Focus { profile, tab_id: page.tab.as_ref().map(|tab| tab.tab_id) };
        let terms = Terms { mode: params.mode, allow_sites, attended: params.attended, focus };

        let message = UserMessage { send_id: params.id, text, typed_bytes, page, note: String::new() };
        let (is_first, stored) = self.accept(&name, message, terms, caller)?;
        if let Some(stored) = stored {
            stored.await.map_err(Problem::internal)??;
        }
        if is_first {
            services.browsers.send(Event::ChatsChanged);
        }
        Ok(SendResponse { chat: name })
    }

    /// Whether it is the chat's first message, and what to wait for if it is not on disk yet.
    fn accept(
        &self,
        name: &str,
        mut message: UserMessage,
        terms: Terms,
        caller: Caller,
    ) -> Result<(bool, Option<oneshot::Receiver<Result<()>>>)> {
        let chat = self.chat(name);
        let mut state = chat.load()?;
        state.add_watcher(caller);
        if state.log.as_ref().zip(message.send_id.as_ref()).is_some_and(|(log, id)| log.holds_message(id)) {
            return Ok((false, None));
        }
        let mode = terms.mode.or(state.run.as_ref().and_then(|run| run.terms.mode));
        // Broken settings fail the run, after the message is safe.
        let mode =
            mode.unwrap_or_else(|| self.shared.services.config.read().map_or(Mode::Ask, |settings| settings.mode));
        let now = jiff::ZonedDateTime::now().strftime("%A %Y-%m-%d %H:%M %Q").to_string();
        message.note = sideclaw_agent::note(&now, mode, &message.page);

        let start = state.log.get_or_insert_with(|| Log::new(name, &message.text)).last_id();
        if let State { log: Some(log), run: Some(run), .. } = &mut *state {
            check_queue(&log.queue, &message)?;
            run.join(terms);
            chat.change_log(&mut state, |log| log.enqueue(message))?;
            return chat.commit(&mut state).map(|()| (false, None));
        }
        chat.change_log(&mut state, |log| log.append(Body::User(message)))?;
        Ok((start == 0, Some(run::start(&chat, &mut state, ActiveRun::new(start, terms)))))
    }
}

fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Problem::bad_input("The message is empty.", "Type what you would like done."));
    }
    if text.len() > LONGEST_MESSAGE {
        return Err(Problem::bad_input(
            format!("The message is over the limit of {} MiB.", LONGEST_MESSAGE >> 20),
            "Save the text as a file in the workspace, and ask about that file.",
        ));
    }
    Ok(())
}

fn check_name(name: String) -> Result<String> {
    if name.trim().is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(Problem::bad_input(
            format!("A chat's name must be one line of 1 to {LONGEST_NAME} bytes."),
            "Choose another name.",
        ));
    }
    Ok(name)
}

fn check_queue(queue: &[UserMessage], next: &UserMessage) -> Result<()> {
    let bytes: usize = queue.iter().chain([next]).map(|message| message.text.len()).sum();
    if queue.len() >= MOST_QUEUED || bytes > LONGEST_MESSAGE {
        return Err(Problem::bad_input(
            format!("At most {MOST_QUEUED} messages or {} MiB can wait for a run.", LONGEST_MESSAGE >> 20),
            "Send it after the next step, or stop the run.",
        ));
    }
    Ok(())
}

//! One chat's entries and queue. Changes are made in memory, and reach the disk together at `commit`.

use std::sync::Arc;

use sideclaw_agent::{close_open_calls, is_unfinished};
use sideclaw_policy::Standing;
use sideclaw_protocol::Result;
use sideclaw_protocol::chat::{Body, ChatSummary, Entry, Notice, UserMessage};
use sideclaw_protocol::settings::Mode;
use sideclaw_store::{Store, StoredChat};
use tokio::task::block_in_place;

use crate::now;

const TITLE_LETTERS: usize = 60;
/// Entries are sent in pages of about this size, far below the limit of a frame.
const PAGE_BYTES: usize = 4 << 20;

pub(crate) struct Log {
    pub summary: ChatSummary,
    pub entries: Vec<Arc<Entry>>,
    pub queue: Vec<UserMessage>,
    stored_entries: usize,
    queue_changed: bool,
    /// What earlier runs left granted, and what the current one has, with its start.
    settled: Reading,
    current: Option<(u64, Reading)>,
}

/// A standing, and how many entries went into it, so that none is read at every call.
#[derive(Clone)]
struct Reading(Standing, usize);

impl Reading {
    fn catch_up(&mut self, entries: &[Arc<Entry>], this_run: bool) {
        entries[self.1..].iter().for_each(|entry| self.0.learn(&entry.body, this_run));
        self.1 = entries.len();
    }
}

impl Log {
    /// Nothing is stored until the first entry.
    pub fn new(name: &str, first_message: &str) -> Self {
        let words = first_message.split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let mut letters = words.filter(|letter| !letter.is_control());
        let title: String = letters.by_ref().take(TITLE_LETTERS).collect();
        let title = format!("{}{}", title.trim_end(), if letters.nth(1).is_some() { "…" } else { "" });
        let summary = ChatSummary { name: name.to_owned(), title, created: now(), updated: now() };
        Self::from(StoredChat { summary, entries: Vec::new(), queue: Vec::new() })
    }

    pub fn load(store: &Store, name: &str) -> Result<Option<Self>> {
        let Some(mut log) = block_in_place(|| store.chat(name))?.map(Self::from) else { return Ok(None) };
        // A running chat is never loaded, so this run died with its daemon.
        if is_unfinished(&log.entries) || !log.queue.is_empty() {
            log.end_early(None, Notice::Interrupted);
            log.commit(store)?;
        }
        Ok(Some(log))
    }

    pub fn append(&mut self, body: Body) {
        let last = self.last_id();
        self.entries.push(Arc::new(Entry { id: last + 1, parent: Some(last).filter(|id| *id > 0), time: now(), body }));
    }

    pub fn enqueue(&mut self, message: UserMessage) {
        self.queue.push(message);
        self.queue_changed = true;
    }

    pub fn take_queue(&mut self) {
        for message in std::mem::take(&mut self.queue) {
            self.append(Body::User(message));
            self.queue_changed = true;
        }
    }

    /// Leaves the chat ready for its next message: every call has a result and nothing is queued.
    pub fn end_early(&mut self, partial_reply: Option<Body>, notice: Notice) {
        let why = if notice == Notice::Stopped { "The user stopped the run." } else { "The run was interrupted." };
        close_open_calls(&self.entries, why).into_iter().chain(partial_reply).for_each(|body| self.append(body));
        self.take_queue();
        self.append(Body::Notice { notice });
    }

    pub fn is_stored(&self) -> bool {
        self.stored_entries == self.entries.len() && !self.queue_changed
    }

    pub fn commit(&mut self, store: &Store) -> Result<()> {
        if self.is_stored() {
            return Ok(());
        }
        self.summary.updated = now();
        let queue = self.queue_changed.then_some(&*self.queue);
        block_in_place(|| store.append(&self.summary, &self.entries[self.stored_entries..], queue))?;
        (self.stored_entries, self.queue_changed) = (self.entries.len(), false);
        Ok(())
    }

    /// For the run whose entries come after `run_start`.
    pub fn standing(&mut self, run_start: u64) -> Standing {
        self.settled.catch_up(&self.entries[..run_start as usize], false);
        self.current.take_if(|(start, _)| *start != run_start);
        let (_, current) = self.current.get_or_insert_with(|| (run_start, self.settled.clone()));
        current.catch_up(&self.entries, true);
        current.0.clone()
    }

    pub fn holds_message(&self, id: &str) -> bool {
        let logged = self.entries.iter().filter_map(|entry| match &entry.body {
            Body::User(message) => Some(message),
            _ => None,
        });
        logged.chain(&self.queue).any(|message| message.send_id.as_deref() == Some(id))
    }

    pub fn last_id(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn page_after(&self, id: u64) -> &[Arc<Entry>] {
        let rest = self.entries.get(id as usize..).unwrap_or_default();
        let mut size = ByteCount(0);
        let fitting =
            rest.iter().take_while(|entry| serde_json::to_writer(&mut size, entry).is_ok() && size.0 <= PAGE_BYTES);
        &rest[..fitting.count().max(1).min(rest.len())]
    }
}

impl From<StoredChat> for Log {
    fn from(StoredChat { summary, entries, queue }: StoredChat) -> Self {
        let (stored_entries, settled) = (entries.len(), Reading(Standing::new(Mode::Ask), 0));
        Self { summary, entries, queue, stored_entries, queue_changed: false, settled, current: None }
    }
}

struct ByteCount(usize);

impl std::io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

//! One chat's entries and queue, the same in memory as on disk.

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
    /// What the first `usize` entries leave granted for later runs, so each is read only once.
    settled: (Standing, usize),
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
            log.end_early(store, None, Notice::Interrupted)?;
        }
        Ok(Some(log))
    }

    /// Replaces the queue too, if one is given. Nothing changes unless it reaches the disk.
    pub fn append(&mut self, store: &Store, bodies: Vec<Body>, queue: Option<Vec<UserMessage>>) -> Result<()> {
        let summary = ChatSummary { updated: now(), ..self.summary.clone() };
        let entry = |(body, last): (Body, u64)| {
            Arc::new(Entry { id: last + 1, parent: Some(last).filter(|id| *id > 0), time: summary.updated, body })
        };
        let entries: Vec<_> = bodies.into_iter().zip(self.last_id()..).map(entry).collect();
        block_in_place(|| store.append(&summary, &entries, queue.as_deref()))?;
        self.summary = summary;
        self.entries.extend(entries);
        if let Some(queue) = queue {
            self.queue = queue;
        }
        Ok(())
    }

    pub fn take_queue(&mut self, store: &Store) -> Result<()> {
        self.append(store, self.queue.iter().cloned().map(Body::User).collect(), Some(Vec::new()))
    }

    /// Leaves the chat ready for its next message: every call has a result and nothing is queued.
    pub fn end_early(&mut self, store: &Store, partial_reply: Option<Body>, notice: Notice) -> Result<()> {
        let why = if notice == Notice::Stopped { "The user stopped the run." } else { "The run was interrupted." };
        let mut bodies = close_open_calls(&self.entries, why);
        bodies.extend(partial_reply);
        bodies.extend(self.queue.iter().cloned().map(Body::User));
        bodies.push(Body::Notice { notice });
        self.append(store, bodies, Some(Vec::new()))
    }

    /// For the run whose entries come after `run_start`.
    pub fn standing(&mut self, run_start: u64) -> Standing {
        let (settled, read) = &mut self.settled;
        let run_start = run_start as usize;
        self.entries[*read..run_start].iter().for_each(|entry| settled.learn(&entry.body, false));
        *read = run_start;
        let mut standing = settled.clone();
        self.entries[run_start..].iter().for_each(|entry| standing.learn(&entry.body, true));
        standing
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
        Self { summary, entries, queue, settled: (Standing::new(Mode::Ask), 0) }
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

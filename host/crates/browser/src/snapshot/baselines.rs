//! What each caller last saw of each tab, for telling it what has changed since.

use sideclaw_protocol::{Problem, Result};

use super::excerpt;
use crate::memory::TabKey;

const MAX_BASELINES: usize = 128;
const MAX_BYTES: usize = 32 << 20;

/// A tab, and `Profile::caller`.
type Reader = (TabKey, Option<u64>);

/// The most recent comes last.
#[derive(Default)]
pub struct Baselines(Vec<Baseline>);

struct Baseline {
    reader: Reader,
    document: String,
    snapshot: String,
    /// Kept so that a list that was cut can be read on, whatever the page has done since.
    changes: Option<String>,
}

impl Baselines {
    pub fn replace(&mut self, reader: Reader, document: &str, snapshot: String) {
        let changes = self.take(&reader, document).and_then(|earlier| earlier.changes);
        self.keep(Baseline { reader, document: document.to_owned(), snapshot, changes });
    }

    /// Compares the snapshot with the baseline, which it then becomes.
    pub fn changes(&mut self, reader: Reader, document: &str, snapshot: String) -> String {
        let changes = match self.take(&reader, document) {
            Some(earlier) => excerpt::difference(&earlier.snapshot, &snapshot),
            None => format!("(No earlier snapshot of this page, so here is all of it.)\n{snapshot}"),
        };
        self.keep(Baseline { reader, document: document.to_owned(), snapshot, changes: Some(changes.clone()) });
        changes
    }

    pub fn last_changes(&self, reader: &Reader, document: &str) -> Result<String> {
        let own = self.0.iter().find(|one| one.reader == *reader && one.document == document);
        own.and_then(|own| own.changes.clone()).ok_or_else(|| {
            Problem::bad_input("There is no list of this page's changes to go on with.", "Leave out offset.")
        })
    }

    fn take(&mut self, reader: &Reader, document: &str) -> Option<Baseline> {
        let index = self.0.iter().position(|one| one.reader == *reader)?;
        Some(self.0.remove(index)).filter(|one| one.document == document)
    }

    /// The newest stays, whatever its size.
    fn keep(&mut self, baseline: Baseline) {
        let size = |one: &Baseline| one.snapshot.len() + one.changes.as_ref().map_or(0, String::len);
        let mut bytes = self.0.iter().chain([&baseline]).map(size).sum::<usize>();
        while !self.0.is_empty() && (self.0.len() >= MAX_BASELINES || bytes > MAX_BYTES) {
            bytes -= size(&self.0.remove(0));
        }
        self.0.push(baseline);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader(caller: usize) -> Reader {
        (("profile".to_owned(), 1), Some(caller as u64))
    }

    #[test]
    fn the_oldest_go_when_there_are_too_many_or_too_much() {
        let mut baselines = Baselines::default();
        for caller in 0..=MAX_BASELINES {
            baselines.replace(reader(caller), "a", "old".to_owned());
        }
        assert_eq!(baselines.changes(reader(1), "a", "new".to_owned()), "+ new\n- old");
        assert!(baselines.changes(reader(0), "a", "new".to_owned()).starts_with("(No earlier"));
        baselines.replace(reader(2), "a", "x".repeat(MAX_BYTES + 1));
        assert_eq!(baselines.0.len(), 1);
    }

    #[test]
    fn another_page_has_no_changes_to_go_on_with() {
        let mut baselines = Baselines::default();
        let changes = baselines.changes(reader(1), "a", "text".to_owned());
        assert_eq!(baselines.last_changes(&reader(1), "a").unwrap(), changes);
        assert!(baselines.last_changes(&reader(1), "b").is_err());
    }
}

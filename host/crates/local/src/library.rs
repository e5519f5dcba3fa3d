//! Gets a model onto the disk: the best candidate that is there already, or else the best that the
//! hub hands out. A simple model is a last resort, so having it never rules out a better one.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Url;
use sideclaw_ports::{ModelEvent, OnModelEvent};
use sideclaw_protocol::event::Stage;
use sideclaw_protocol::{Problem, ProblemKind, Result};
use tokio::sync::watch;

use crate::cache::{Cache, create_folder_of, length_of};
use crate::catalogue::Entry;
use crate::convert::convert;
use crate::download::{Failure, download};
use crate::progress::{INTERVAL, Meter};

pub struct Library {
    cache: Cache,
    hub: String,
    /// Nothing better than a simple model could be had, so the hub is not asked again at each message.
    settled_for_simple: AtomicBool,
}

impl Library {
    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        Ok(Self {
            cache: Cache::find(|name| variable(name).map(PathBuf::from), std::env::home_dir())?,
            hub: variable("HF_ENDPOINT").map_or("https://huggingface.co".into(), |hub| hub.to_string_lossy().into()),
            settled_for_simple: false.into(),
        })
    }

    pub fn on_disk<'a>(&self, candidates: &[&'a Entry]) -> Option<&'a Entry> {
        let simple_will_do = self.settled_for_simple.load(Ordering::Relaxed) || candidates.len() == 1;
        candidates.iter().copied().find(|entry| (!entry.simple || simple_will_do) && self.has(entry, entry.gguf))
    }

    /// Returns the model and its GGUF file.
    pub async fn obtain<'a>(
        &self,
        candidates: &[&'a Entry],
        on_event: OnModelEvent<'_>,
    ) -> Result<(&'a Entry, PathBuf)> {
        let found = |entry: &'a Entry| {
            self.settled_for_simple.store(entry.simple && candidates.len() > 1, Ordering::Relaxed);
            Ok((entry, self.cache.file(entry, entry.gguf)))
        };
        if let Some(entry) = self.on_disk(candidates) {
            return found(entry);
        }
        for (index, &entry) in candidates.iter().enumerate() {
            match (self.install(entry, on_event).await, candidates.get(index + 1)) {
                (Ok(()), _) => return found(entry),
                (Err(failure @ Failure::Refused(_)), Some(next)) => {
                    let cause = self.explain(entry, failure).cause;
                    on_event(ModelEvent::Info(format!("{cause} Trying {} instead.", next.name)));
                }
                (Err(failure), _) => {
                    let problem = self.explain(entry, failure);
                    let Some(&spare) = candidates.iter().find(|spare| self.has(spare, spare.gguf)) else {
                        return Err(problem);
                    };
                    on_event(ModelEvent::Info(format!("{} Using {} for now.", problem.cause, spare.name)));
                    return found(spare);
                }
            }
        }
        Err(Problem::internal("there is no model to choose from"))
    }

    fn has(&self, entry: &Entry, name: &str) -> bool {
        self.cache.file(entry, name).is_file()
    }

    async fn install(&self, entry: &Entry, on_event: OnModelEvent<'_>) -> Result<(), Failure> {
        let mut meter = Meter::new(entry.name, on_event);
        let lock = self.wait_for_turn(entry, &mut meter).await?;
        if self.has(entry, entry.gguf) {
            return Ok(());
        }
        self.download_files(entry, &mut meter, on_event).await?;
        if !self.has(entry, entry.gguf) {
            self.convert(entry, lock, &mut meter).await?;
        }
        Ok(())
    }

    /// Meanwhile shows how far the lock's holder has got.
    async fn wait_for_turn(&self, entry: &Entry, meter: &mut Meter<'_>) -> io::Result<File> {
        loop {
            if let Some(lock) = self.cache.try_lock(entry)? {
                return Ok(lock);
            }
            let held =
                |name| length_of(&self.cache.file(entry, name)).max(length_of(&self.cache.partial_file(entry, name)));
            meter.report(
                Stage::Downloading,
                entry.files.iter().map(|file| held(file.name)).sum(),
                entry.download_bytes(),
            );
            tokio::time::sleep(INTERVAL).await;
        }
    }

    async fn download_files(
        &self,
        entry: &Entry,
        meter: &mut Meter<'_>,
        on_event: OnModelEvent<'_>,
    ) -> Result<(), Failure> {
        let total = entry.download_bytes();
        let mut announcement = Some(format!(
            "Downloading {} ({}) to run on this computer. This happens once.",
            entry.name,
            size_in_words(total)
        ));
        let mut earlier_files = 0;
        for file in entry.files {
            if !self.has(entry, file.name) {
                let partial = self.cache.partial_file(entry, file.name);
                let on_progress = |length| {
                    if let Some(announcement) = announcement.take() {
                        on_event(ModelEvent::Info(announcement));
                    }
                    meter.report(Stage::Downloading, earlier_files + length, total);
                };
                download(&self.url_of(entry, file.name)?, file, &partial, on_progress).await?;
                let target = self.cache.file(entry, file.name);
                create_folder_of(&target)?;
                std::fs::rename(partial, target)?;
            }
            earlier_files += file.bytes;
        }
        Ok(())
    }

    fn url_of(&self, entry: &Entry, name: &str) -> Result<Url, Failure> {
        let url = format!("{}/{}/resolve/{}/{name}", self.hub.trim_end_matches('/'), entry.repository, entry.commit);
        url.parse().map_err(|_| Failure::Network("HF_ENDPOINT is not a web address".to_owned()))
    }

    /// The thread holds the lock, since it outlives a cancelled run by a moment.
    async fn convert(&self, entry: &Entry, lock: File, meter: &mut Meter<'_>) -> io::Result<()> {
        let (sources, partial) = (self.cache.snapshot(entry), self.cache.partial_file(entry, entry.gguf));
        let target = self.cache.file(entry, entry.gguf);
        create_folder_of(&partial)?;
        let (sender, mut progress) = watch::channel((0, 0));
        let conversion = tokio::task::spawn_blocking(move || {
            let _lock = lock;
            convert(&sources, &partial, |done, total| sender.send((done, total)).map_err(io::Error::other))?;
            std::fs::rename(partial, target)
        });
        while progress.changed().await.is_ok() {
            let (done, total) = *progress.borrow_and_update();
            meter.report(Stage::Converting, done, total);
        }
        conversion.await?
    }

    fn explain(&self, entry: &Entry, failure: Failure) -> Problem {
        let name = entry.name;
        let (cause, next_step) = match failure {
            Failure::Disk(error) => return self.cache.problem(entry, &error),
            Failure::Refused(status) => (
                format!("The model hub refused {name} ({status})."),
                "Add a provider, change local_model in config.toml, or set HF_ENDPOINT to a mirror of huggingface.co.",
            ),
            Failure::Network(why) => (
                format!("{name} could not be downloaded from the model hub: {why}."),
                "Check the connection and try again; the download goes on where it stopped. Or add a provider.",
            ),
            Failure::Damaged => (
                format!("The download of {name} did not match its checksum, and was deleted."),
                "Try again. If it repeats, a proxy or mirror is changing the file.",
            ),
        };
        Problem::new(ProblemKind::Download, cause, next_step)
    }
}

fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000_000_000 => format!("{} MB", bytes.div_ceil(1_000_000)),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests;

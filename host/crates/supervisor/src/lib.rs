//! Starts workers on demand and lets them go when idle. It knows nothing of what they do.

mod attendant;
mod process;
#[cfg(all(test, unix))]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sideclaw_protocol::message::from_raw;
use sideclaw_protocol::status::WorkerStatus;
use sideclaw_protocol::worker::{FromWorker, ToWorker, WorkerCall};
use sideclaw_protocol::{Problem, ProblemKind, Result, frame};
use tokio::sync::mpsc;

use crate::attendant::{Attendant, Job, Patience};

const PATIENCE: Patience = Patience { idle: Duration::from_secs(300), cancel: Duration::from_secs(10) };

type FindProgram = dyn Fn(&str) -> Result<PathBuf> + Send + Sync;

pub struct Supervisor {
    find_program: Arc<FindProgram>,
    patience: Patience,
    attendants: Mutex<BTreeMap<&'static str, Attendant>>,
}

impl Supervisor {
    pub fn new() -> Arc<Self> {
        Self::with(Arc::new(sideclaw_home::worker_program), PATIENCE)
    }

    fn with(find_program: Arc<FindProgram>, patience: Patience) -> Arc<Self> {
        Arc::new(Self { find_program, patience, attendants: Mutex::default() })
    }

    /// Calls to one worker take turns. Dropping the future cancels the call.
    pub async fn call<Call: WorkerCall>(
        &self,
        call: &Call,
        mut on_event: impl FnMut(Call::Event),
    ) -> Result<Call::Output> {
        let (replies, mut received) = mpsc::unbounded_channel();
        self.submit(Call::WORKER, Job { frame: frame::encode(&ToWorker::Call(call))?, replies });
        while let Some(reply) = received.recv().await {
            match reply {
                FromWorker::Event(event) => on_event(from_raw(&event)?),
                FromWorker::Done(output) => return from_raw(&output?),
            }
        }
        Err(Problem::new(ProblemKind::Worker, "Sideclaw was stopped in the middle of this.", "Try again."))
    }

    fn submit(&self, name: &'static str, job: Job) {
        let mut attendants = self.attendants.lock().unwrap();
        let start = || Attendant::start(name, self.find_program.clone(), self.patience);
        attendants.entry(name).or_insert_with(start).submit(job);
    }

    /// The workers that are running now.
    pub fn status(&self) -> Vec<WorkerStatus> {
        let attendants = self.attendants.lock().unwrap();
        let status = |(name, attendant): (&&str, &Attendant)| {
            Some(WorkerStatus { name: (*name).to_owned(), pid: attendant.pid()? })
        };
        attendants.iter().filter_map(status).collect()
    }

    /// Returns once every worker has gone. Calls that are under way fail.
    pub async fn shutdown(&self) {
        let attendants = std::mem::take(&mut *self.attendants.lock().unwrap());
        for attendant in attendants.into_values() {
            attendant.dismiss().await;
        }
    }
}

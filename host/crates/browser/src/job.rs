//! Ends a long call in the browser when its future is dropped, as Stop does.

use std::sync::atomic::{AtomicU64, Ordering};

use sideclaw_protocol::browser::developer::CancelParams;

use crate::profile::Profile;

struct Running(Option<(Profile, CancelParams)>);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some((profile, cancel)) = self.0.take() {
            tokio::spawn(async move { profile.read(&cancel).await });
        }
    }
}

/// `call` is given the number that names the job.
pub async fn run<Call: Future>(profile: &Profile, call: impl FnOnce(u64) -> Call) -> Call::Output {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let job = NEXT.fetch_add(1, Ordering::Relaxed);
    let mut running = Running(Some((profile.clone(), CancelParams { job })));
    let output = call(job).await;
    running.0 = None;
    output
}

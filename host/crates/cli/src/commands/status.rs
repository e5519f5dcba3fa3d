//! `sideclaw status`. It never starts the daemon.

use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::Result;
use sideclaw_protocol::status::{Status, StatusParams};

use crate::output::{print_json, say};

#[derive(clap::Args)]
pub struct Args {
    /// Print {pid, browsers, workers}
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, home: &Home) -> Result<()> {
    let status = match Client::connect(home).await? {
        Some(mut client) => client.call(&StatusParams {}).await?,
        None => Status::default(),
    };
    if args.json {
        print_json(&status);
        return Ok(());
    }
    match status.pid {
        Some(pid) => say!("Daemon: running, pid {pid}"),
        None => say!("Daemon: not running; it starts when it is needed"),
    }
    if status.browsers.is_empty() {
        say!("Browser: none connected");
    }
    for browser in status.browsers {
        say!("Browser: {}, profile {}, extension {}", browser.label, browser.profile, browser.version);
    }
    for worker in status.workers {
        say!("Worker: {}, pid {}", worker.name, worker.pid);
    }
    Ok(())
}

//! A log file per day, kept for a week. It records what happened, never what was said.

use sideclaw_home::{Home, create_private_folder};
use sideclaw_protocol::{Problem, Result};
use tracing_appender::rolling::{RollingFileAppender, Rotation};

pub fn start(home: &Home) -> Result<()> {
    let folder = home.logs();
    let failed =
        |error: &dyn std::fmt::Display| Problem::storage(format_args!("write logs to {}", folder.display()), error);
    create_private_folder(&folder).map_err(|error| failed(&error))?;
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    tracing_subscriber::fmt().with_writer(files.build(&folder).map_err(|error| failed(&error))?).init();
    // A panic's message can quote the text that caused it, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| tracing::error!(at = panic.location().map(ToString::to_string), "panic")));
    Ok(())
}

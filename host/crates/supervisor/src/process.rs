//! One running worker and its three pipes.

use std::path::Path;
use std::process::Stdio;

use sideclaw_protocol::message::Raw;
use sideclaw_protocol::worker::FromWorker;
use sideclaw_protocol::{Problem, ProblemKind, Result, frame};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;

const WAIT_POLICY: &str = "OMP_WAIT_POLICY";

pub type Reply = FromWorker<Raw, Raw>;

pub struct Process {
    name: &'static str,
    child: Child,
    stdin: ChildStdin,
    replies: mpsc::Receiver<Result<Reply>>,
}

impl Process {
    pub fn start(name: &'static str, program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        // OpenMP's threads spin while they wait for each other, which makes inference five times slower
        // when a browser wants the same cores. The library reads this before a worker's own code runs.
        command.env(WAIT_POLICY, std::env::var_os(WAIT_POLICY).unwrap_or_else(|| "PASSIVE".into()));
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.creation_flags(CREATE_NO_WINDOW);
        }
        let mut child = command.spawn().map_err(|error| {
            Problem::new(
                ProblemKind::Worker,
                format!("The {name} worker could not be started from {}: {error}.", program.display()),
                "Run the installer again.",
            )
        })?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Problem::internal("a worker has no pipes"));
        };
        let (sender, replies) = mpsc::channel(16);
        tokio::spawn(read_replies(stdout, sender));
        tokio::spawn(log_lines(name, stderr));
        Ok(Self { name, child, stdin, replies })
    }

    pub fn pid(&self) -> Option<u32> {
        self.child.id()
    }

    /// A write fails only if the worker has gone, and then `receive` says how.
    pub async fn send(&mut self, frame: &[u8]) {
        self.stdin.write_all(frame).await.and(self.stdin.flush().await).ok();
    }

    /// Safe to cancel: a task of its own does the reading.
    pub async fn receive(&mut self) -> Result<Reply> {
        match self.replies.recv().await {
            Some(reply) => reply.map_err(|_| self.failure("sent something that is not a reply")),
            None => {
                let how = self.kill().await;
                Err(self.failure(&format!("ended unexpectedly ({how})")))
            }
        }
    }

    /// Workers store nothing, so they need no warning. Returns how the process ended.
    pub async fn kill(&mut self) -> String {
        self.child.start_kill().ok();
        self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    pub fn failure(&self, what: &str) -> Problem {
        Problem::new(
            ProblemKind::Worker,
            format!("The {} worker {what}.", self.name),
            "Try again, which starts a new one. If it repeats, free some memory and see the log that `sideclaw doctor` names.",
        )
    }
}

async fn read_replies(stdout: ChildStdout, replies: mpsc::Sender<Result<Reply>>) -> Option<()> {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut header = frame::Header::default();
        stdout.read_exact(&mut header).await.ok()?;
        let mut body = match frame::body_length(header) {
            Ok(length) => vec![0; length],
            Err(problem) => return replies.send(Err(problem)).await.ok(),
        };
        stdout.read_exact(&mut body).await.ok()?;
        replies.send(frame::decode(&body)).await.ok()?;
    }
}

async fn log_lines(name: &'static str, stderr: ChildStderr) {
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        tracing::info!("{name}: {}", String::from_utf8_lossy(&line));
    }
}

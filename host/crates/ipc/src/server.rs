//! The daemon's end: the lock that makes it the only one, and the listener.

use std::io;

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::tokio::prelude::*;
use sideclaw_home::Home;
use sideclaw_protocol::{Problem, Result};

use crate::lifecycle::{DAEMON_LOCK, lock_file, stop_marker};
use crate::{Connection, address};

pub struct Server(Listener);

impl Server {
    /// Makes this process the home's daemon until it exits, and detaches it from its starter.
    pub fn claim(home: &Home) -> Result<()> {
        // Fails only for a daemon that was started by hand from a shell, which may stay attached.
        #[cfg(unix)]
        let _ = rustix::process::setsid();
        let lock = lock_file(home, DAEMON_LOCK)?;
        lock.try_lock().map_err(|_| {
            Problem::bad_input("A daemon already runs for this data folder.", "Use it, or run `sideclaw stop` first.")
        })?;
        // `sideclaw stop` waits on this lock, so only the end of the process may release it.
        std::mem::forget(lock);
        Ok(())
    }

    /// Call `claim` first.
    pub fn listen(home: &Home) -> Result<Self> {
        let listener = address::listen(home).and_then(|options| options.create_tokio());
        let listener = listener.map_err(|error| Problem::storage("create the daemon's socket", error))?;
        // Its removal tells waiting relays to connect.
        let _ = std::fs::remove_file(stop_marker(home));
        Ok(Self(listener))
    }

    pub async fn accept(&self) -> io::Result<Connection> {
        self.0.accept().await.map(Connection::new)
    }
}

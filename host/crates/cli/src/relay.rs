//! The native host that a browser starts. It keeps no state: it passes frames between the browser
//! and the daemon, and leaves when either does, whereupon the extension starts a new one.

use std::io::{self, Read};

use notify::Watcher;
use serde::Serialize;
use serde_json::value::RawValue;
use sideclaw_home::Home;
use sideclaw_ipc::Connection;
use sideclaw_protocol::message::{ClientMessage, HostMessage, Link};
use sideclaw_protocol::{Problem, Result, frame};
use tokio::sync::mpsc;

/// One byte more and the browser closes the port.
const BROWSER_LIMIT: usize = 1024 * 1024;
/// Quoting JSON text as a string at most doubles it.
const PART_BYTES: usize = BROWSER_LIMIT / 2 - 64;

pub async fn run(home: &Home) -> Result<()> {
    let (sender, mut from_browser) = mpsc::channel(16);
    std::thread::spawn(move || read_browser(&sender));
    let Some(Connection { mut reader, mut writer }) = reach_daemon(home, &mut from_browser).await? else {
        return Ok(());
    };

    let inward = async {
        while let Some(frame) = from_browser.recv().await {
            writer.send_frames(&frame).await?;
        }
        Ok(())
    };
    let outward = async {
        while let Some(body) = reader.next().await? {
            pass_to_browser(serde_json::from_slice(&body).map_err(frame::malformed)?)?;
        }
        Ok(())
    };
    tokio::select! {
        ended = inward => ended,
        ended = outward => ended,
    }
}

/// `None` if the browser left first.
async fn reach_daemon(home: &Home, from_browser: &mut mpsc::Receiver<Vec<u8>>) -> Result<Option<Connection>> {
    let mut may_start = !sideclaw_ipc::is_stopped(home);
    let (changes, mut changed) = mpsc::channel(1);
    let (mut watcher, mut told) = (None, Link::Stopped);
    loop {
        let attempt = match std::mem::take(&mut may_start) {
            true => sideclaw_ipc::connect_or_start(home).await.map(Some),
            false => sideclaw_ipc::connect(home).await,
        };
        let failed = match attempt {
            Ok(Some((connection, link))) => return to_browser(&HostMessage::Link(link)).map(|()| Some(connection)),
            Ok(None) => false,
            Err(problem) => {
                told = Link::Failed { problem };
                true
            }
        };
        if failed || watcher.is_none() {
            to_browser(&HostMessage::Link(told.clone()))?;
        }
        if watcher.is_none() {
            watcher = Some(watch_for_daemon(home, changes.clone()));
            // It may have started before the watch did.
            let _ = changes.try_send(());
        }
        tokio::select! {
            _ = changed.recv() => {}
            message = from_browser.recv() => {
                let Some(message) = message else { return Ok(None) };
                may_start = matches!(frame::decode(&message[size_of::<frame::Header>()..]), Ok(ClientMessage::Start {}));
            }
        }
    }
}

/// A daemon that a command starts creates its socket and removes the stop marker. If the folder
/// cannot be watched, the panel's Start button still works.
fn watch_for_daemon(home: &Home, changes: mpsc::Sender<()>) -> notify::Result<impl Watcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| event.kind.is_create() || event.kind.is_remove()) {
            let _ = changes.try_send(());
        }
    })?;
    watcher.watch(&home.runtime(), notify::RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

/// Frames go on unparsed: the daemon checks them, and a snapshot should not be parsed twice.
fn read_browser(frames: &mpsc::Sender<Vec<u8>>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut header = frame::Header::default();
        input.read_exact(&mut header)?;
        match frame::body_length(header) {
            Ok(length) => {
                let mut frame = header.to_vec();
                frame.resize(header.len() + length, 0);
                input.read_exact(&mut frame[header.len()..])?;
                frames.blocking_send(frame).map_err(io::Error::other)?;
            }
            Err(problem) => {
                to_browser(&HostMessage::Rejected(problem)).map_err(io::Error::other)?;
                io::copy(&mut (&mut input).take(u32::from_ne_bytes(header).into()), &mut io::sink())?;
            }
        }
    }
}

fn pass_to_browser(message: &RawValue) -> Result<()> {
    if message.get().len() <= BROWSER_LIMIT {
        return to_browser(&message);
    }
    parts(message.get()).try_for_each(|part| to_browser(&part))
}

fn parts(mut json: &str) -> impl Iterator<Item = HostMessage> {
    std::iter::from_fn(move || {
        let text;
        (text, json) = json.split_at(json.floor_char_boundary(PART_BYTES));
        (!text.is_empty()).then(|| HostMessage::Part { text: text.to_owned(), last: json.is_empty() })
    })
}

fn to_browser(message: &impl Serialize) -> Result<()> {
    // The buffer makes one write of a frame, which the line buffering of standard output might split.
    chrome_native_messaging::send_message(io::BufWriter::new(io::stdout().lock()), message).map_err(Problem::internal)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn parts_fit_a_browser_and_join_to_the_message(unit in "[\"\\\\é😀]{1,3}", extra in 0..PART_BYTES) {
            let json = serde_json::to_string(&unit.repeat((BROWSER_LIMIT + extra) / unit.len())).unwrap();
            let mut joined = String::new();
            for part in parts(&json) {
                prop_assert!(serde_json::to_vec(&part).unwrap().len() <= BROWSER_LIMIT);
                let HostMessage::Part { text, last } = part else { unreachable!() };
                joined += &text;
                prop_assert_eq!(last, joined.len() == json.len());
            }
            prop_assert!(joined == json);
        }
    }
}

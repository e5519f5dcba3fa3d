//! Frames over one socket.

use std::sync::Arc;

use interprocess::local_socket::tokio::Stream;
use serde::Serialize;
use sideclaw_protocol::{Problem, ProblemKind, Result, frame};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const READ_BYTES: usize = 16 * 1024;

pub struct Connection {
    pub reader: Reader,
    pub writer: Writer,
}

impl Connection {
    pub(crate) fn new(stream: Stream) -> Self {
        let stream = Arc::new(stream);
        Self { reader: Reader { source: stream.clone(), buffer: bytes::BytesMut::new() }, writer: Writer(stream) }
    }
}

pub struct Reader {
    source: Arc<Stream>,
    buffer: bytes::BytesMut,
}

impl Reader {
    /// The next frame's body, or `None` once the other side has gone. After an error the stream is
    /// out of step and must be dropped. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<bytes::Bytes>> {
        const HEADER: usize = size_of::<frame::Header>();
        loop {
            let wanted = HEADER + self.buffer.first_chunk().map_or(Ok(0), |header| frame::body_length(*header))?;
            if self.buffer.len() >= wanted {
                let body = self.buffer.split_to(wanted).freeze().slice(HEADER..);
                if wanted > READ_BYTES {
                    // Or the memory of one large frame would stay for the life of the connection.
                    self.buffer = self.buffer[..].into();
                }
                return Ok(Some(body));
            }
            self.buffer.reserve((wanted - self.buffer.len()).max(READ_BYTES));
            if !matches!((&*self.source).read_buf(&mut self.buffer).await, Ok(1..)) {
                return Ok(None);
            }
        }
    }
}

pub struct Writer(Arc<Stream>);

impl Writer {
    pub async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        self.send_frames(&frame::encode(message)?).await
    }

    /// Takes whole frames, headers included.
    pub async fn send_frames(&mut self, frames: &[u8]) -> Result<()> {
        (&*self.0).write_all(frames).await.map_err(|_| lost())
    }
}

pub(crate) fn lost() -> Problem {
    Problem::new(
        ProblemKind::Unreachable,
        "The Sideclaw daemon went away.",
        "Run the command again. Messages that it had accepted are kept: see `sideclaw chat list`.",
    )
}

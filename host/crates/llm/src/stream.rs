//! Reads a response's bytes, within limits of size and silence.

use std::error::Error;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use sideclaw_net::describe_error;
use sideclaw_ports::OnModelEvent;
use sideclaw_protocol::chat::AssistantMessage;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use crate::adapter::{Decoder, Flow};
use crate::failure::{Failure, Fault};

/// The longest replies, with the framing around each token, take about a third of this.
const MAX_RESPONSE_BYTES: usize = 128 << 20;
/// How long a finished reply waits for the end of its response, which frees the connection for reuse.
const END_WAIT: Duration = Duration::from_millis(100);

pub fn stalled(silence: Duration) -> Failure {
    Failure::new(Fault::Stalled, format!("nothing came for {} seconds", silence.as_secs()))
}

pub fn limited(
    bytes: impl Stream<Item = reqwest::Result<Bytes>> + Unpin,
    silence: Duration,
) -> impl Stream<Item = Result<Bytes, Failure>> {
    stream::try_unfold((bytes, 0), move |(mut bytes, total)| async move {
        let Some(chunk) = timeout(silence, bytes.next()).await.map_err(|_| stalled(silence))? else { return Ok(None) };
        let chunk = chunk.map_err(|error| Failure::new(Fault::EndedEarly, describe_error(&error)))?;
        let total = total + chunk.len();
        if total > MAX_RESPONSE_BYTES {
            return Err(Failure::new(Fault::Unreadable, format!("it is over {} MiB", MAX_RESPONSE_BYTES >> 20)));
        }
        Ok(Some((chunk, (bytes, total))))
    })
}

pub async fn read_text(bytes: impl Stream<Item = Result<Bytes, Failure>>) -> Result<String, Failure> {
    let chunks: Vec<Bytes> = bytes.try_collect().await?;
    Ok(String::from_utf8_lossy(&chunks.concat()).into_owned())
}

pub async fn read_events(
    bytes: impl Stream<Item = Result<Bytes, Failure>>,
    mut decoder: Box<dyn Decoder>,
    on_event: OnModelEvent<'_>,
) -> Result<AssistantMessage, Failure> {
    let mut ending = Failure::new(Fault::EndedEarly, "");
    let mut events = pin!(SseByteStream::new(bytes));
    while let Some(event) = events.next().await {
        let data = match event {
            Ok(event) => event.data.unwrap_or_default(),
            Err(error) => {
                let failure = error.source().and_then(|source| source.downcast_ref::<Failure>()).cloned();
                ending = failure.unwrap_or_else(|| Failure::new(Fault::Unreadable, error.to_string()));
                break;
            }
        };
        if !data.is_empty() && decoder.read(&data, on_event)? == Flow::Done {
            let _ = timeout(END_WAIT, events.count()).await;
            break;
        }
    }
    // A reply that has its finish reason stands, whatever became of the connection afterwards.
    decoder.finish().ok_or(ending)
}

/// Reads a response that is one document: an error, or the whole reply of a server that does not stream.
pub fn read_document(
    text: &str,
    mut decoder: Box<dyn Decoder>,
    on_event: OnModelEvent<'_>,
) -> Result<AssistantMessage, Failure> {
    match decoder.read(text, on_event) {
        Err(failure) if failure.fault != Fault::Unreadable => Err(failure),
        _ => decoder.finish().ok_or_else(|| not_this_api(text)),
    }
}

pub fn not_this_api(text: &str) -> Failure {
    Failure { fault: Fault::WrongAddress, ..Failure::reported(None, text) }
}

#[cfg(test)]
mod tests;

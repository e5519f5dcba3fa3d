//! The framing shared by native messaging, the local socket and worker pipes: a 32-bit length in
//! native byte order, then that many bytes of JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Problem, Result};

pub type Header = [u8; 4];

/// Also the most that a browser will send to a native host.
pub const MAX_BYTES: usize = 64 * 1024 * 1024;

/// The header and the body, ready to write.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    const HEADER: usize = size_of::<Header>();
    let mut frame = vec![0; HEADER];
    serde_json::to_writer(&mut frame, message).map_err(Problem::internal)?;
    let length = within_limit(frame.len() - HEADER)? as u32;
    frame[..HEADER].copy_from_slice(&length.to_ne_bytes());
    Ok(frame)
}

/// Checked before anything is allocated for the body.
pub fn body_length(header: Header) -> Result<usize> {
    within_limit(u32::from_ne_bytes(header) as usize)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(malformed)
}

pub fn malformed(error: impl std::fmt::Display) -> Problem {
    Problem::bad_input(
        format!("A message could not be read: {error}."),
        "If the extension and the host are of different versions, run the installer again and reload the extension.",
    )
}

fn within_limit(length: usize) -> Result<usize> {
    if length <= MAX_BYTES {
        return Ok(length);
    }
    Err(Problem::bad_input(
        format!("A message of {length} bytes is over the limit of {} MiB.", MAX_BYTES >> 20),
        "Send less at a time.",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_its_length_then_its_json() {
        let frame = encode(&["é"]).unwrap();
        assert_eq!(body_length(frame[..4].try_into().unwrap()), Ok(6));
        assert_eq!(decode::<Vec<String>>(&frame[4..]).unwrap(), ["é"]);
    }

    #[test]
    fn the_limit_is_exact() {
        assert_eq!(body_length((MAX_BYTES as u32).to_ne_bytes()), Ok(MAX_BYTES));
        let problem = body_length((MAX_BYTES as u32 + 1).to_ne_bytes()).unwrap_err();
        assert_eq!(problem.cause, "A message of 67108865 bytes is over the limit of 64 MiB.");
    }
}

//! Encrypted storage for keys and tokens.

use secrecy::SecretString;
use sideclaw_protocol::Result;

/// The first use can block while the OS keyring answers.
pub trait Secrets: Send + Sync {
    fn get(&self, name: &str) -> Result<Option<SecretString>>;
    /// Does not decrypt, so it never waits for the keyring.
    fn contains(&self, name: &str) -> Result<bool>;
    fn set(&self, name: &str, value: &SecretString) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;
}

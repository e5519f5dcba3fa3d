//! Encrypted storage for keys and tokens.

use secrecy::SecretString;
use sideclaw_protocol::Result;

pub trait Secrets: Send + Sync {
    /// Until it is, `get` and `set` can block while the OS keyring asks the user.
    fn is_unlocked(&self) -> bool;
    fn get(&self, name: &str) -> Result<Option<SecretString>>;
    /// Does not decrypt, so it never waits for the keyring.
    fn contains(&self, name: &str) -> Result<bool>;
    fn set(&self, name: &str, value: &SecretString) -> Result<()>;
    fn remove_all(&self, name_prefix: &str) -> Result<()>;
}

//! Provider keys. Each is filed under the origin that it was given for, so a changed address finds none.

use secrecy::{ExposeSecret, SecretString};
use sideclaw_ports::Secrets;
use sideclaw_protocol::Result;
use url::Url;

pub struct Keys<'a>(pub &'a dyn Secrets);

impl Keys<'_> {
    pub fn get(&self, provider: &str, base_url: &str) -> Result<Option<SecretString>> {
        self.0.get(&key_name(provider, base_url))
    }

    pub fn contains(&self, provider: &str, base_url: &str) -> Result<bool> {
        self.0.contains(&key_name(provider, base_url))
    }

    pub fn set(&self, provider: &str, base_url: &str, key: &SecretString) -> Result<()> {
        let name = key_name(provider, base_url);
        if !self.0.contains(&name)? {
            self.remove(provider)?;
            self.0.set(&pointer_name(provider), &name.as_str().into())?;
        }
        self.0.set(&name, key)
    }

    pub fn remove(&self, provider: &str) -> Result<()> {
        let Some(name) = self.0.get(&pointer_name(provider))? else { return Ok(()) };
        self.0.remove(name.expose_secret())?;
        self.0.remove(&pointer_name(provider))
    }
}

fn key_name(provider: &str, base_url: &str) -> String {
    let origin = Url::parse(base_url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    format!("provider {provider} {origin}")
}

/// Holds the key's name, so that the key can be removed after the address was edited by hand.
fn pointer_name(provider: &str) -> String {
    format!("provider {provider}")
}

//! Provider keys. Each is filed under the origin that it was given for, so a changed address finds none.

use secrecy::SecretString;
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
        }
        self.0.set(&name, key)
    }

    pub fn remove(&self, provider: &str) -> Result<()> {
        self.0.remove_all(&name_prefix(provider))
    }
}

fn key_name(provider: &str, base_url: &str) -> String {
    let origin = Url::parse(base_url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    name_prefix(provider) + &origin
}

fn name_prefix(provider: &str) -> String {
    format!("provider {provider:?} ")
}

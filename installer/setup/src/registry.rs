//! The user's part of the Windows registry, where browsers look up the path of a host's manifest.

use sideclaw_protocol::Result;

/// Each method is about a key's default value.
pub(crate) trait Registry: Send + Sync {
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<()>;
    fn remove(&self, key: &str) -> Result<()>;
}

pub(crate) struct UserRegistry;

#[cfg(windows)]
impl Registry for UserRegistry {
    fn get(&self, key: &str) -> Option<String> {
        windows_registry::CURRENT_USER.open(key).and_then(|key| key.get_string("")).ok()
    }

    fn set(&self, key: &str, value: &str) -> Result<()> {
        let written = windows_registry::CURRENT_USER.create(key).and_then(|key| key.set_string("", value));
        written.map_err(|error| sideclaw_protocol::Problem::storage(format_args!("write HKCU\\{key}"), error))
    }

    fn remove(&self, key: &str) -> Result<()> {
        let removed = windows_registry::CURRENT_USER.remove_tree(key);
        removed.map_err(|error| sideclaw_protocol::Problem::storage(format_args!("remove HKCU\\{key}"), error))
    }
}

#[cfg(not(windows))]
impl Registry for UserRegistry {
    fn get(&self, _: &str) -> Option<String> {
        None
    }

    fn set(&self, _: &str, _: &str) -> Result<()> {
        Err(sideclaw_protocol::Problem::internal("only Windows has a registry"))
    }

    fn remove(&self, _: &str) -> Result<()> {
        Ok(())
    }
}

//! Makes the host known to this user's browsers, and unknown again.

use std::path::{Path, PathBuf};

use sideclaw_home::Home;
use sideclaw_protocol::{HOST_NAME, Result};

use crate::browsers::{BROWSERS, Browser, CHROME};
use crate::machine::{Machine, Platform};
use crate::{launcher, manifest, remove, sandbox};

/// One place where a browser looks for the host.
pub(crate) struct Place {
    pub browser: String,
    pub is_present: bool,
    pub manifest: PathBuf,
    /// On Windows, the key that leads to the manifest.
    pub registry_key: Option<String>,
    /// In a Flatpak, the script that leads out to the launcher.
    pub bridge: Option<PathBuf>,
}

/// Returns the names of the browsers that were found, and so registered.
pub fn register(machine: &Machine, home: &Home, program: &Path) -> Result<Vec<String>> {
    let launcher = launcher::write(machine.platform, home, program)?;
    let mut names = Vec::new();
    for place in places(machine, home).into_iter().filter(|place| place.is_present) {
        place.register(machine, &launcher)?;
        names.push(place.browser);
    }
    names.dedup();
    Ok(names)
}

/// Leaves alone what another data folder registered. Returns the names of the browsers that it changed.
pub fn unregister(machine: &Machine, home: &Home) -> Result<Vec<String>> {
    let launcher = launcher::path(machine.platform, home);
    let mut ours = places(machine, home);
    ours.retain(|place| place.launcher(machine).as_ref() == Some(&launcher));
    for place in &ours {
        if let Some(key) = place.registry_key.as_ref().filter(|key| machine.registry.get(key).is_some()) {
            machine.registry.remove(key)?;
        }
        remove(&place.manifest)?;
        place.bridge.as_deref().map(remove).transpose()?;
    }
    remove(&launcher)?;
    let mut names: Vec<_> = ours.into_iter().filter(|place| place.is_present).map(|place| place.browser).collect();
    names.dedup();
    Ok(names)
}

/// Every place on this platform, whether or not its browser is there.
pub(crate) fn places(machine: &Machine, home: &Home) -> Vec<Place> {
    let mut places = Vec::new();
    for browser in &BROWSERS {
        let is_present = browser.is_present(machine);
        let under = |folder: &Path| Place::under(folder, browser.name, is_present);
        match machine.platform {
            Platform::Windows => {
                places.push(Place { registry_key: Some(registry_key(browser)), ..under(home.path()) });
            }
            Platform::MacOs => {
                places.push(under(&browser.profiles(machine)));
                places.extend(browser.reads_chromes_folder.then(|| under(&CHROME.profiles(machine))));
            }
            Platform::Linux => {
                let folder = sandbox::flatpak_profiles(machine, browser);
                let flatpak = Place::under(&folder, &format!("{} (Flatpak)", browser.name), folder.is_dir());
                let bridge = Some(flatpak.manifest.with_extension("sh"));
                places.extend([under(&browser.profiles(machine)), Place { bridge, ..flatpak }]);
            }
        }
    }
    places
}

fn registry_key(browser: &Browser) -> String {
    format!(r"Software\{}\{}\{HOST_NAME}", browser.registry_key, manifest::FOLDER)
}

impl Place {
    fn under(folder: &Path, browser: &str, is_present: bool) -> Self {
        let manifest = manifest::path_under(folder);
        Self { browser: browser.to_owned(), is_present, manifest, registry_key: None, bridge: None }
    }

    pub fn register(&self, machine: &Machine, launcher: &Path) -> Result<()> {
        if let Some(bridge) = &self.bridge {
            launcher::write_script(bridge, &sandbox::bridge_script(launcher::as_text(launcher)?))?;
        }
        manifest::write(&self.manifest, self.bridge.as_deref().unwrap_or(launcher))?;
        match &self.registry_key {
            Some(key) => machine.registry.set(key, launcher::as_text(&self.manifest)?),
            None => Ok(()),
        }
    }

    /// Follows the same trail as the browser.
    pub fn launcher(&self, machine: &Machine) -> Option<PathBuf> {
        let started = match &self.registry_key {
            Some(key) => manifest::launcher_in(Path::new(&machine.registry.get(key)?)),
            None => manifest::launcher_in(&self.manifest),
        }?;
        match &self.bridge {
            Some(bridge) if *bridge == started => sandbox::launcher_in_bridge(&std::fs::read_to_string(bridge).ok()?),
            _ => Some(started),
        }
    }
}

#[cfg(test)]
mod tests;

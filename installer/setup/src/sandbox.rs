//! Browsers in a Flatpak or a snap, which cannot start a program outside their sandbox unaided.

use std::path::{Path, PathBuf};

use sideclaw_protocol::Problem;

use crate::browsers::{BROWSERS, Browser};
use crate::fault;
use crate::launcher::{quote, unquote};
use crate::machine::Machine;

const BRIDGE_START: &str = "#!/bin/sh\nexec flatpak-spawn --host --watch-bus ";

/// What keeps each sandboxed browser from the host. Widening a sandbox is left to the user.
pub fn sandbox_problems(machine: &Machine, extension: &Path) -> Vec<Problem> {
    let mut problems = Vec::new();
    for browser in &BROWSERS {
        let Browser { name, flatpak, .. } = browser;
        if flatpak_profiles(machine, browser).is_dir() && !may_start_programs(machine, flatpak) {
            let access = quote(&format!("--filesystem={}:ro", extension.display()));
            problems.push(fault(
                format!("{name} is a Flatpak, and its sandbox has no access to Sideclaw or to the extension's folder."),
                format!(
                    "Run `flatpak override --user --talk-name=org.freedesktop.Flatpak {access} {flatpak}` and restart \
                     it. That lets {name} start any program outside its sandbox; to avoid it, install {name} from its \
                     maker's or your system's packages."
                ),
            ));
        }
        if browser.snap.is_some_and(|profiles| machine.user_home.join("snap").join(profiles).is_dir()) {
            problems.push(fault(
                format!("{name} is a snap, and its sandbox cannot be given access to start Sideclaw."),
                "Install Chrome, Brave or Edge from its maker's package, then run `sideclaw install`.",
            ));
        }
    }
    problems
}

pub(crate) fn flatpak_profiles(machine: &Machine, browser: &Browser) -> PathBuf {
    machine.user_home.join(".var/app").join(browser.flatpak).join("config").join(browser.linux.profiles)
}

pub(crate) fn bridge_script(launcher: &str) -> String {
    format!("{BRIDGE_START}{}\n", quote(launcher))
}

pub(crate) fn launcher_in_bridge(script: &str) -> Option<PathBuf> {
    unquote(script.strip_prefix(BRIDGE_START)?.trim_end()).map(PathBuf::from)
}

fn may_start_programs(machine: &Machine, flatpak: &str) -> bool {
    let overrides = std::fs::read_to_string(machine.user_home.join(".local/share/flatpak/overrides").join(flatpak));
    overrides.is_ok_and(|text| text.lines().any(|line| line == "org.freedesktop.Flatpak=talk"))
}

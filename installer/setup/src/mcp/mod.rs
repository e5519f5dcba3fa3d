//! Registers `sideclaw mcp` with MCP clients, takes that back, and checks it.

mod clients;
mod file;
mod json;
#[cfg(test)]
mod tests;
mod toml;
mod wsl;

use std::path::{Path, PathBuf};

pub use clients::McpClient;
use serde_json::{Value, json};
use sideclaw_home::Home;
use sideclaw_protocol::Result;

use self::file::SettingsFile;
use crate::fault;
use crate::launcher::as_text;
use crate::machine::{Machine, Platform};

/// Our entry's key in every client's file.
const NAME: &str = "sideclaw";
const HOME_VARIABLE: &str = "SIDECLAW_HOME";

/// What a client starts.
#[derive(Debug, PartialEq)]
pub struct McpServer {
    program: String,
    /// `None` for the data folder that the program finds unaided.
    home: Option<String>,
}

impl McpServer {
    /// The one that serves this data folder, or under WSL the one on Windows, where the browser is.
    pub fn find(machine: &Machine, home: &Home, program: &Path) -> Result<Self> {
        let program = if wsl::is_wsl(machine) { wsl::windows_program(machine)? } else { program.to_owned() };
        Ok(Self { program: as_text(&program)?.to_owned(), home: home_to_name(machine, home)? })
    }

    /// `None` if the entry starts something else.
    fn in_entry(client: McpClient, entry: &Value) -> Option<Self> {
        let command = &entry["command"];
        let program = command.as_str().or(command[0].as_str())?;
        let home = entry[client.environment_key()][HOME_VARIABLE].as_str().map(str::to_owned);
        (Path::new(program).file_stem()? == NAME).then(|| Self { program: program.to_owned(), home })
    }

    /// Keeps what the user added to an earlier entry, such as a time-out or a list of trusted tools.
    fn entry(&self, client: McpClient, earlier: Option<Value>) -> Value {
        let mut new = client.new_entry(&self.program);
        let mut entry = earlier.unwrap_or_else(|| new.clone());
        entry["command"] = new["command"].take();
        let key = client.environment_key();
        match (&self.home, entry.get_mut(key).and_then(Value::as_object_mut)) {
            (Some(home), Some(variables)) => drop(variables.insert(HOME_VARIABLE.to_owned(), json!(home))),
            (Some(home), None) => entry[key] = json!({HOME_VARIABLE: home}),
            (None, Some(variables)) => drop(variables.shift_remove(HOME_VARIABLE)),
            (None, None) => {}
        }
        entry
    }
}

/// Clients pass on few variables, so a folder that was found through XDG_DATA_HOME is named too.
fn home_to_name(machine: &Machine, home: &Home) -> Result<Option<String>> {
    let data = match machine.platform {
        Platform::Linux => machine.user_home.join(".local/share"),
        Platform::MacOs | Platform::Windows => machine.profiles.clone(),
    };
    let is_usual = data.join(NAME).canonicalize().ok() == home.path().canonicalize().ok();
    if is_usual || wsl::is_wsl(machine) { Ok(None) } else { Ok(Some(as_text(home.path())?.to_owned())) }
}

impl McpClient {
    /// What it starts under our name, if that is a Sideclaw.
    pub fn server(self, machine: &Machine) -> Result<Option<McpServer>> {
        Ok(SettingsFile::read(self, machine)?.entry().and_then(|entry| McpServer::in_entry(self, &entry)))
    }

    /// Returns the file that holds the entry.
    pub fn register(self, machine: &Machine, server: &McpServer) -> Result<PathBuf> {
        let file = SettingsFile::read(self, machine)?;
        let earlier = file.entry();
        if earlier.as_ref().is_some_and(|entry| McpServer::in_entry(self, entry).is_none()) {
            return Err(file.left_alone(&format!("has another server named {NAME}"), "Rename or remove that one"));
        }
        file.write(Some(server.entry(self, earlier)))?;
        Ok(self.file(machine))
    }

    /// Returns whether it was registered for this data folder.
    pub fn unregister(self, machine: &Machine, home: &Home) -> Result<bool> {
        let home = home_to_name(machine, home)?;
        let is_ours = self.server(machine)?.is_some_and(|server| server.home == home);
        if is_ours {
            SettingsFile::read(self, machine)?.write(None)?;
        }
        Ok(is_ours)
    }

    /// Follows its entry to the program that it would start.
    pub fn check(self, machine: &Machine, home: &Home, server: &McpServer) -> Result<String> {
        let (title, program) = (self.title(), &server.program);
        let broken = |how| fault(format!("{title} {how}."), format!("Run `sideclaw install --mcp {}`.", self.id()));
        if which::which_in(program, machine.variable("PATH"), &machine.user_home).is_err() {
            return Err(broken(format!("would start {program}, which is missing or cannot be run")));
        }
        if server.home != home_to_name(machine, home)? {
            let other = server.home.as_deref().unwrap_or("the default one");
            return Err(broken(format!("is registered for another data folder, {other}")));
        }
        Ok(format!("{title} starts {program} as its MCP server."))
    }
}

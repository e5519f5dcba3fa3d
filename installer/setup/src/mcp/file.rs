//! A client's settings file. It is someone else's, so it changes by our entry or not at all.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde_json::{Value, json};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use super::json::Json;
use super::toml::Toml;
use super::{McpClient, NAME};
use crate::machine::Machine;
use crate::write_file;

/// Edits are splices of the text. The libraries' own writers would change line ends and spacing.
pub trait Format {
    /// The error never quotes the text, which can hold keys.
    fn parse(&self, text: &str) -> Result<Value, String>;
    fn set(&self, text: &str, section: &str, entry: &Value) -> Option<String>;
    fn remove(&self, text: &str, section: &str) -> Option<String>;
}

pub struct SettingsFile {
    client: McpClient,
    path: PathBuf,
    format: &'static dyn Format,
    text: String,
    settings: Value,
}

impl SettingsFile {
    pub fn read(client: McpClient, machine: &Machine) -> Result<Self> {
        let format: &dyn Format = if client == McpClient::Codex { &Toml } else { &Json };
        let mut file = Self { client, path: client.file(machine), format, text: String::new(), settings: json!({}) };
        file.text = match fs::read_to_string(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !file.path.is_symlink() => String::new(),
            read => read.map_err(|error| file.left_alone(&format!("cannot be read ({error})"), "Repair it"))?,
        };
        let invalid = |why: &str| file.left_alone(&format!("is not valid ({why})"), "Repair it");
        let settings = format.parse(&file.text).map_err(|why| invalid(&why))?;
        if !settings.is_object() || settings.get(client.section()).is_some_and(|servers| !servers.is_object()) {
            return Err(invalid(&format!("it and its {} must map names to values", client.section())));
        }
        Ok(Self { settings, ..file })
    }

    pub fn entry(&self) -> Option<Value> {
        self.settings[self.client.section()].get(NAME).cloned()
    }

    /// `None` removes our entry.
    pub fn write(&self, entry: Option<Value>) -> Result<()> {
        if entry == self.entry() {
            return Ok(());
        }
        let section = self.client.section();
        let edited = match &entry {
            Some(entry) => self.format.set(&self.text, section, entry),
            None => self.format.remove(&self.text, section),
        };
        let intended = (entry, split(self.settings.clone(), section).1);
        let is_right = |text: &String| self.format.parse(text).is_ok_and(|found| split(found, section) == intended);
        let Some(edited) = edited.filter(is_right) else {
            let how = format!("has its {section} in a form that cannot be edited safely");
            return Err(self.left_alone(&how, "Write that key once, with each server on lines of its own"));
        };
        let permissions = fs::metadata(&self.path).map(|file| file.permissions()).ok();
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(self.left_alone("is read-only", "Make it writable"));
        }
        write_file(&self.path, &edited)?;
        permissions
            .map_or(Ok(()), |permissions| fs::set_permissions(&self.path, permissions))
            .map_err(|error| Problem::storage(format_args!("keep the permissions of {}", self.path.display()), error))
    }

    pub fn left_alone(&self, why: &str, remedy: &str) -> Problem {
        Problem::new(
            ProblemKind::Settings,
            format!("{}'s file {} {why}, so it was left alone.", self.client.title(), self.path.display()),
            format!("{remedy}, then run `sideclaw install --mcp {}`.", self.client.id()),
        )
    }
}

/// Our entry, and everything else.
fn split(mut settings: Value, section: &str) -> (Option<Value>, Value) {
    let servers = settings.as_object_mut().map(|settings| settings.entry(section).or_insert(json!({})));
    (servers.and_then(|servers| servers.as_object_mut()?.remove(NAME)), settings)
}

pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

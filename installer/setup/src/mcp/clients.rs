//! The MCP clients that we know: where each keeps its servers, and what an entry looks like there.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::machine::{Machine, Platform};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum McpClient {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    VsCode,
    Copilot,
    OpenCode,
    Gemini,
}

use McpClient::*;

impl McpClient {
    pub const ALL: [Self; 8] = [ClaudeCode, ClaudeDesktop, Codex, Cursor, VsCode, Copilot, OpenCode, Gemini];

    /// As it is typed after `--mcp`.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    /// Its id, its title and its command.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            ClaudeCode => ("claude-code", "Claude Code", "claude"),
            ClaudeDesktop => ("claude-desktop", "Claude Desktop", "claude-desktop"),
            Codex => ("codex", "Codex", "codex"),
            Cursor => ("cursor", "Cursor", "cursor"),
            VsCode => ("vscode", "VS Code", "code"),
            Copilot => ("copilot", "Copilot CLI", "copilot"),
            OpenCode => ("opencode", "OpenCode", "opencode"),
            Gemini => ("gemini", "Gemini CLI", "gemini"),
        }
    }

    pub fn is_present(self, machine: &Machine) -> bool {
        let search_path = machine.variable("PATH");
        self.folder(machine).is_dir()
            || self.file(machine).exists()
            || which::which_in(self.names().2, search_path, &machine.user_home).is_ok()
    }

    fn folder(self, machine: &Machine) -> PathBuf {
        let moved_by = |variable, usual| machine.variable(variable).unwrap_or_else(|| machine.user_home.join(usual));
        let applications = || match machine.platform {
            Platform::Windows => moved_by("APPDATA", "AppData/Roaming"),
            _ => machine.profiles.clone(),
        };
        match self {
            ClaudeCode => moved_by("CLAUDE_CONFIG_DIR", ".claude"),
            ClaudeDesktop => {
                // Windows gives the packaged app a private APPDATA, and it then ignores the usual one.
                let packaged = machine.profiles.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
                if packaged.is_dir() { packaged } else { applications().join("Claude") }
            }
            Codex => moved_by("CODEX_HOME", ".codex"),
            Cursor => machine.user_home.join(".cursor"),
            VsCode => applications().join("Code").join("User"),
            Copilot => moved_by("COPILOT_HOME", ".copilot"),
            OpenCode => moved_by("XDG_CONFIG_HOME", ".config").join("opencode"),
            Gemini => moved_by("GEMINI_CLI_HOME", "").join(".gemini"),
        }
    }

    pub(super) fn file(self, machine: &Machine) -> PathBuf {
        let folder = self.folder(machine);
        match self {
            ClaudeCode if machine.variable("CLAUDE_CONFIG_DIR").is_some() => folder.join(".claude.json"),
            ClaudeCode => machine.user_home.join(".claude.json"),
            ClaudeDesktop => folder.join("claude_desktop_config.json"),
            Codex => folder.join("config.toml"),
            Cursor | VsCode => folder.join("mcp.json"),
            Copilot => folder.join("mcp-config.json"),
            OpenCode if !folder.join("opencode.json").exists() && folder.join("opencode.jsonc").exists() => {
                folder.join("opencode.jsonc")
            }
            OpenCode => folder.join("opencode.json"),
            Gemini => folder.join("settings.json"),
        }
    }

    /// The top-level key that holds its servers.
    pub(super) fn section(self) -> &'static str {
        match self {
            Codex => "mcp_servers",
            VsCode => "servers",
            OpenCode => "mcp",
            ClaudeCode | ClaudeDesktop | Cursor | Copilot | Gemini => "mcpServers",
        }
    }

    pub(super) fn environment_key(self) -> &'static str {
        if self == OpenCode { "environment" } else { "env" }
    }

    pub(super) fn new_entry(self, program: &str) -> Value {
        match self {
            ClaudeDesktop | Codex | Gemini => json!({"command": program, "args": ["mcp"]}),
            ClaudeCode | Cursor | VsCode => json!({"type": "stdio", "command": program, "args": ["mcp"]}),
            Copilot => json!({"type": "stdio", "command": program, "args": ["mcp"], "tools": ["*"]}),
            OpenCode => json!({"type": "local", "command": [program, "mcp"], "enabled": true}),
        }
    }
}

//! Under WSL the browser is on Windows, so a client has to start the Windows program.

use std::path::PathBuf;
use std::process::Command;

use sideclaw_protocol::Result;

use crate::fault;
use crate::machine::{Machine, Platform};

pub fn is_wsl(machine: &Machine) -> bool {
    machine.platform == Platform::Linux && machine.variable("WSL_DISTRO_NAME").is_some()
}

pub fn windows_program(machine: &Machine) -> Result<PathBuf> {
    let on_path = which::which_in("sideclaw.exe", machine.variable("PATH"), &machine.user_home).ok();
    on_path.or_else(under_default_prefix).ok_or_else(|| {
        fault(
            "Under WSL an MCP client has to start the Windows sideclaw.exe, which was not found.",
            "Run installer\\install.ps1 on Windows; if you give it a prefix, put its bin folder on PATH. \
             Then run `sideclaw install --mcp all` here.",
        )
    })
}

fn under_default_prefix() -> Option<PathBuf> {
    // `/u` asks for UTF-16. Otherwise a user's name comes in whatever code page Windows has.
    let output = Command::new("cmd.exe").args(["/d", "/u", "/c", "echo", "%LOCALAPPDATA%"]).output().ok()?;
    let (folder, _) = encoding_rs::UTF_16LE.decode_without_bom_handling(&output.stdout);
    let output = Command::new("wslpath").args(["-u", folder.trim()]).output().ok()?;
    let program = PathBuf::from(str::from_utf8(&output.stdout).ok()?.trim()).join("Programs/Sideclaw/bin/sideclaw.exe");
    (program.is_absolute() && program.is_file()).then_some(program)
}

//! The part of `sideclaw install` and `uninstall` that concerns MCP clients.

use std::io::{IsTerminal, stderr, stdin};
use std::path::Path;

use clap::builder::PossibleValuesParser;
use sideclaw_home::Home;
use sideclaw_protocol::{Problem, ProblemKind, Result};
use sideclaw_setup::{Machine, McpClient, McpServer};

use crate::output::{say, tell, tell_part};

pub fn choices() -> PossibleValuesParser {
    PossibleValuesParser::new(["all", "none"].into_iter().chain(McpClient::ALL.map(McpClient::id)))
}

/// Registers with the clients that were named. A client's file that is broken does not stop the others.
pub fn register(machine: &Machine, home: &Home, program: &Path, named: &[String]) -> Result<()> {
    let is_named = |id: &str| named.iter().any(|name| name == id);
    let is_chosen = |client: &McpClient| is_named(client.id()) || is_named("all") && client.is_present(machine);
    let clients: Vec<_> = McpClient::ALL.into_iter().filter(is_chosen).collect();
    if clients.is_empty() {
        if is_named("all") {
            say!("Found no MCP client. Any other can start `{} mcp`.", program.display());
        }
        return Ok(());
    }
    let server = McpServer::find(machine, home, program)?;
    let failed: Vec<_> = clients.into_iter().filter(|client| !register_one(machine, *client, &server)).collect();
    if failed.is_empty() {
        return Ok(());
    }
    let cause = format!("Could not register with {}.", titles(&failed));
    Err(Problem::new(ProblemKind::Settings, cause, "The lines above say why."))
}

/// Asks about each client that is not registered yet. Nothing here fails the installation.
pub fn offer(machine: &Machine, home: &Home, program: &Path) {
    let mut clients: Vec<_> = McpClient::ALL.into_iter().filter(|client| client.is_present(machine)).collect();
    if clients.is_empty() {
        return;
    }
    let server = match McpServer::find(machine, home, program) {
        Ok(server) => server,
        Err(problem) => return say!("{problem}"),
    };
    clients.retain(|client| client.server(machine).ok().flatten().as_ref() != Some(&server));
    if stdin().is_terminal() && stderr().is_terminal() {
        for client in clients.into_iter().filter(|client| agrees(*client)) {
            register_one(machine, client, &server);
        }
    } else if !clients.is_empty() {
        let ids: Vec<_> = clients.iter().map(|client| client.id()).collect();
        say!("To let {} use your browser, run `sideclaw install --mcp {}`.", titles(&clients), ids.join(","));
    }
}

pub fn unregister(machine: &Machine, home: &Home) {
    for client in McpClient::ALL {
        match client.unregister(machine, home) {
            Ok(true) => say!("Unregistered from {}.", client.title()),
            Ok(false) => {}
            Err(problem) => tell(format_args!("{} Remove its sideclaw entry yourself, if it has one.", problem.cause)),
        }
    }
}

fn agrees(client: McpClient) -> bool {
    tell_part(format_args!("Let {} use your browser, with your logins, through Sideclaw? [y/N] ", client.title()));
    let mut answer = String::new();
    stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn register_one(machine: &Machine, client: McpClient, server: &McpServer) -> bool {
    let registered = client.register(machine, server);
    match &registered {
        Ok(file) => say!("Registered with {}, in {}. Restart it to get the tools.", client.title(), file.display()),
        Err(problem) => tell(problem),
    }
    registered.is_ok()
}

fn titles(clients: &[McpClient]) -> String {
    clients.iter().map(|client| client.title()).collect::<Vec<_>>().join(", ")
}

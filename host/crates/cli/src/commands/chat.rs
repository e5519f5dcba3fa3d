//! `sideclaw chat`: the history.

use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::Result;
use sideclaw_protocol::chat::{Block, Body, DeleteParams, ListParams, ReadParams, ReadResponse};
use sideclaw_protocol::tool::Content;

use crate::output::{explain, print_json, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the chats, the most recent first
    List,
    /// Print a chat's messages, with a line for each tool call
    Show { name: String },
    /// Print a chat as Markdown, with its reasoning and tool results; without a name, every chat
    Export { name: Option<String> },
    /// Delete a chat for good
    Delete { name: String },
}

pub async fn run(Args { command, json }: Args, home: &Home) -> Result<()> {
    let mut client = Client::connect_or_start(home).await?;
    let (names, in_full) = match command {
        Command::List => return list(&mut client, json).await,
        Command::Delete { name } => {
            client.call(&DeleteParams { chat: name.clone() }).await?;
            if json {
                print_json(&serde_json::json!({"deleted": name}));
            }
            return Ok(());
        }
        Command::Show { name } => (vec![name], false),
        Command::Export { name: Some(name) } => (vec![name], true),
        Command::Export { name: None } => {
            (client.call(&ListParams { limit: None }).await?.into_iter().map(|chat| chat.name).collect(), true)
        }
    };
    for name in names {
        let chat = read(&mut client, name).await?;
        if json { print_json(&chat) } else { print_markdown(chat, in_full) }
    }
    Ok(())
}

async fn list(client: &mut Client, json: bool) -> Result<()> {
    let chats = client.call(&ListParams { limit: None }).await?;
    if json {
        print_json(&chats);
        return Ok(());
    }
    let width = chats.iter().map(|chat| chat.name.chars().count()).max().unwrap_or(0);
    for chat in chats {
        let time = jiff::Timestamp::from_millisecond(chat.updated as i64).unwrap_or_default();
        let time = time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M");
        say!("{:width$}  {time}  {}", chat.name, chat.title);
    }
    Ok(())
}

async fn read(client: &mut Client, name: String) -> Result<ReadResponse> {
    let mut chat = client.call(&ReadParams { chat: name.clone(), after: 0 }).await?;
    loop {
        let after = chat.entries.last().map_or(0, |entry| entry.id);
        let more = client.call(&ReadParams { chat: name.clone(), after }).await?.entries;
        if more.is_empty() {
            return Ok(chat);
        }
        chat.entries.extend(more);
    }
}

fn print_markdown(chat: ReadResponse, in_full: bool) {
    say!("# {}\n", chat.summary.title);
    let mut speaker = "";
    let mut speak = |name: &'static str| {
        if std::mem::replace(&mut speaker, name) != name {
            say!("## {name}\n");
        }
    };
    for entry in chat.entries {
        match entry.body {
            Body::User(message) => {
                speak("You");
                say!("{}\n", message.text);
            }
            Body::Assistant(reply) => {
                speak("Sideclaw");
                for block in reply.blocks {
                    match block {
                        Block::Text { text } => say!("{text}\n"),
                        Block::Reasoning { text, .. } if in_full && !text.is_empty() => say!("{}\n", quoted(&text)),
                        Block::Reasoning { .. } => {}
                        Block::ToolCall(call) => say!("{}\n", code(&format!("{} {}", call.name, call.arguments))),
                    }
                }
            }
            Body::ToolResult(result) if in_full || result.is_error => {
                let parts: Vec<_> =
                    result.content.iter().map(|part| Content::as_text(part).unwrap_or("[image]")).collect();
                say!("{}\n", code(&parts.join("\n")));
            }
            Body::Approval { approval, answer } => say!("> Approval for {}: {answer:?}\n", approval.sites.join(", ")),
            Body::Notice { notice } => {
                say!("{}\n", quoted(&explain(notice).unwrap_or_else(|problem| problem.to_string())))
            }
            Body::ToolResult(_) | Body::Epoch(_) | Body::PageExcerpt { .. } => {}
        }
    }
}

fn quoted(text: &str) -> String {
    format!("> {}", text.replace('\n', "\n> "))
}

/// Indented, since a fence could be closed by the text itself.
fn code(text: &str) -> String {
    format!("    {}", text.replace("\r\n", "\n").replace(['\r', '\n'], "\n    "))
}

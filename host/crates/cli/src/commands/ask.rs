//! `sideclaw ask`: one turn, streamed.

mod approval;
mod display;

use std::collections::VecDeque;
use std::io::IsTerminal;

use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::chat::{AnswerParams, Approval, Body, SendParams, StopParams};
use sideclaw_protocol::event::{ChatEvent, Event};
use sideclaw_protocol::settings::Mode;
use sideclaw_protocol::{Problem, Result};
use tokio::io::{AsyncBufReadExt, BufReader};

use self::display::Display;
use super::argument_or_input;
use crate::output::tell;

#[derive(clap::Args)]
pub struct Args {
    /// Continue this chat, or create it
    #[arg(long, value_name = "NAME")]
    chat: Option<String>,
    /// When to ask before acting; by default, the mode in the settings
    #[arg(long, value_name = "plan|ask|auto", value_parser = parse_mode)]
    mode: Option<Mode>,
    /// Let this run act on a site without asking; can be repeated
    #[arg(long, value_name = "SITE")]
    allow_site: Vec<String>,
    /// Print one object at the end: {chat, text, tools, usage, error}
    #[arg(long)]
    json: bool,
    /// The message; a - at the end adds standard input, as text that you pass on
    #[arg(required = true)]
    text: Vec<String>,
}

fn parse_mode(text: &str) -> Result<Mode, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

pub async fn run(mut args: Args, home: &Home) -> Result<()> {
    let pasted = args.text.pop_if(|last| last == "-").map(argument_or_input).transpose()?;
    let message = SendParams {
        chat: args.chat,
        id: None,
        text: args.text.join(" "),
        pasted,
        mode: args.mode,
        page: None,
        allow_sites: args.allow_site,
        attended: std::io::stdin().is_terminal() && std::io::stderr().is_terminal(),
    };
    let mut client = Client::connect_or_start(home).await?;
    let chat = client.call(&message).await?.chat;
    let mut display = Display::new(args.json);
    let followed = follow(&mut client, &chat, message.attended, &mut display).await;
    display.finish(&chat, followed).map_err(|problem| Problem {
        next_step: format!("{}\nYour message is kept in the chat \"{chat}\".", problem.next_step),
        ..problem
    })
}

async fn follow(client: &mut Client, chat: &str, attended: bool, display: &mut Display) -> Result<()> {
    let mut questions: VecDeque<Approval> = VecDeque::new();
    let mut asked = None;
    let mut typed = BufReader::new(tokio::io::stdin()).lines();
    let mut interrupt = std::pin::pin!(tokio::signal::ctrl_c());
    let mut interrupted = false;
    loop {
        if let Some(question) = questions.front()
            && asked.as_ref() != Some(&question.id)
        {
            display.make_room();
            approval::show(question);
            asked = Some(question.id.clone());
        }
        tokio::select! {
            event = client.next_event() => {
                let Event::Chat { event, .. } = event? else { continue };
                match &event {
                    ChatEvent::RunEnded => return Ok(()),
                    ChatEvent::ApprovalNeeded { approval } if attended => questions.push_back((**approval).clone()),
                    // It can also be answered in a panel, or run out of time.
                    ChatEvent::Entry { entry } => if let Body::Approval { approval, .. } = &entry.body {
                        questions.retain(|question| question.id != approval.id);
                    },
                    _ => {}
                }
                display.show(event);
            }
            line = typed.next_line(), if !questions.is_empty() => {
                let Some(answer) = approval::read_answer(&questions[0], line.ok().flatten()) else { continue };
                let approval = questions.pop_front().map(|question| question.id).unwrap_or_default();
                if let Err(problem) = client.call(&AnswerParams { chat: chat.to_owned(), approval, answer }).await {
                    tell(problem);
                }
            }
            _ = &mut interrupt, if !interrupted => {
                interrupted = true;
                client.call(&StopParams { chat: chat.to_owned() }).await?;
            }
        }
    }
}

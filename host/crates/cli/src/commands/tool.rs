//! `sideclaw tool`: runs one tool as the user's own act.

use std::io::Write;
use std::path::{Path, PathBuf};

use base64::Engine;
use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::tool::{Content, ListToolsParams, RunToolParams, RunToolResponse};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use super::argument_or_input;
use crate::output::{print_json, say};

#[derive(clap::Args)]
pub struct Args {
    /// The tool; without it, the tools are listed
    name: Option<String>,
    /// Its arguments as a JSON object, or - to read them from standard input
    #[arg(default_value = "{}", value_name = "JSON")]
    arguments: String,
    /// Where to save an image; by default, a new temporary file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result's parts, or the tools with their schemas, as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, home: &Home) -> Result<()> {
    let arguments = serde_json::from_str(&argument_or_input(args.arguments)?).map_err(|error| {
        Problem::bad_input(
            format!("The arguments are not valid JSON: {error}."),
            r#"Quote them for your shell, as in '{"path": "notes.md"}'."#,
        )
    })?;
    let mut client = Client::connect_or_start(home).await?;
    let Some(name) = args.name else { return list(&mut client, args.json).await };
    let RunToolResponse { content, failed } = client.call(&RunToolParams { name: name.clone(), arguments }).await?;
    if args.json {
        print_json(&content);
    } else {
        show(content, args.output.as_deref())?;
    }
    if failed {
        return Err(Problem::new(ProblemKind::Page, format!("{name} failed."), "Its output says where and why."));
    }
    Ok(())
}

fn show(content: Vec<Content>, image_file: Option<&Path>) -> Result<()> {
    for part in content {
        match part {
            Content::Text { text } => say!("{}", text.strip_suffix('\n').unwrap_or(&text)),
            Content::Image { media_type, base64 } => {
                let image = base64::prelude::BASE64_STANDARD.decode(base64).map_err(Problem::internal)?;
                let saved = save(&image, &media_type, image_file);
                say!("{}", saved.map_err(|error| Problem::storage("save the image", error))?.display());
            }
        }
    }
    Ok(())
}

async fn list(client: &mut Client, json: bool) -> Result<()> {
    let tools = client.call(&ListToolsParams {}).await?;
    if json {
        print_json(&tools);
    } else {
        tools.iter().for_each(|tool| say!("{:<24} {}", tool.name, tool.description));
    }
    Ok(())
}

fn save(image: &[u8], media_type: &str, path: Option<&Path>) -> std::io::Result<PathBuf> {
    if let Some(path) = path {
        return std::fs::write(path, image).map(|()| path.to_owned());
    }
    let suffix = media_type.replace("image/", ".");
    let (mut file, path) = tempfile::Builder::new().prefix("sideclaw-").suffix(&suffix).tempfile()?.keep()?;
    file.write_all(image).map(|()| path)
}

//! `sideclaw provider`: adds, lists, chooses and checks model providers.

use std::io::{self, IsTerminal, Read};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::provider::{
    ListModelsParams, ListProvidersParams, PresetsParams, ProviderDraft, ProviderSummary, RemoveProviderParams,
    SaveProviderParams, TestProviderParams,
};
use sideclaw_protocol::settings::{Api, ChangeSettingsParams, LOCAL, Provider};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::output::{print_json, say};

/// More than any key, so that the daemon refuses a file that was piped in by mistake.
const MAX_INPUT_BYTES: u64 = 64 * 1024;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a provider, or change the given parts of a saved one. A preset's name needs only the key
    Add(Add),
    /// List the saved providers
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Choose the provider that answers; "local" is the model on this computer
    Use { name: String },
    /// Remove a provider and its key
    Remove { name: String },
    /// Ask a provider for its model ids
    Models {
        /// A saved provider or a preset [default: the provider in use]
        name: Option<String>,
    },
    /// Send one short message, to check the address, the key and the model
    Test {
        /// A saved provider [default: the provider in use]
        name: Option<String>,
    },
    /// List the names that need no address
    Presets,
}

#[derive(clap::Args)]
pub struct Add {
    /// A preset's name, or one of your own
    name: String,
    /// The wire API; openai-chat unless the preset or the saved provider has another
    #[arg(long, value_parser = api_parser())]
    api: Option<Api>,
    /// The API's address, such as https://api.example.com/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The model's id
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// The model's context window in tokens
    #[arg(long, value_name = "N")]
    context: Option<u32>,
    /// Whether the model takes images; without them, the agent takes no screenshots
    #[arg(long, value_name = "true|false")]
    vision: Option<bool>,
    /// Read the key from standard input
    #[arg(long)]
    key_stdin: bool,
    /// Make it the provider that answers
    #[arg(long)]
    default: bool,
}

pub async fn run(command: Command, home: &Home) -> Result<()> {
    let mut client = Client::connect_or_start(home).await?;
    match command {
        Command::Add(options) => add(&mut client, options).await?,
        Command::List { json: true } => print_json(&client.call(&ListProvidersParams {}).await?),
        Command::List { json: false } => list(&client.call(&ListProvidersParams {}).await?),
        Command::Use { name } => {
            client.call(&ChangeSettingsParams::DefaultProvider { name: name.clone() }).await?;
            say!("Now using {name}.");
        }
        Command::Remove { name } => {
            client.call(&RemoveProviderParams { name: name.clone() }).await?;
            say!("Removed {name}.");
        }
        Command::Models { name } => {
            let draft = draft_of(&mut client, name).await?;
            for id in client.call(&ListModelsParams { draft }).await? {
                say!("{id}");
            }
        }
        Command::Test { name } => {
            let draft = draft_of(&mut client, name).await?;
            let model = draft.provider.model.clone();
            let answer = client.call(&TestProviderParams { draft }).await?;
            say!("{model} answered in {} ms: {}", answer.milliseconds, answer.reply);
        }
        Command::Presets => {
            for preset in client.call(&PresetsParams {}).await? {
                let model = preset.model.as_deref().unwrap_or("(give --model)");
                say!("{:<13} {model:<28} {}", preset.name, preset.base_url);
            }
        }
    }
    Ok(())
}

async fn add(client: &mut Client, options: Add) -> Result<()> {
    let name = options.name.trim().to_owned();
    let base = match (saved_or_preset(client, &name).await?, &options.base_url) {
        (Some(provider), _) => provider,
        (None, Some(base_url)) => new_provider(Api::OpenaiChat, base_url.clone(), None),
        (None, None) => {
            return Err(Problem::bad_input(
                "No preset or saved provider has that name, so its address is needed.",
                "Add --base-url URL and --model ID, or take a name from `sideclaw provider presets`.",
            ));
        }
    };
    let model = options.model.unwrap_or_else(|| base.model.clone());
    if model.is_empty() {
        return Err(Problem::bad_input("No model is named.", "Add --model with an id that the server lists."));
    }
    let provider = Provider {
        vision: options.vision.or(base.vision.filter(|_| model == base.model)),
        api: options.api.unwrap_or(base.api),
        base_url: options.base_url.unwrap_or(base.base_url),
        context: options.context.or(base.context.filter(|_| model == base.model)),
        model,
        extra_body: None,
    };
    let key = options.key_stdin.then(read_key).transpose()?;
    let draft = ProviderDraft { name: name.clone(), provider, key };
    client.call(&SaveProviderParams { draft, make_default: options.default }).await?;
    for saved in client.call(&ListProvidersParams {}).await?.iter().filter(|saved| saved.name == name) {
        say!("Saved {}", describe(saved));
    }
    Ok(())
}

fn list(providers: &[ProviderSummary]) {
    for provider in providers {
        say!("{}", describe(provider));
    }
    if !providers.iter().any(|provider| provider.is_default) {
        say!("{LOCAL}: the model on this computer (in use)");
    }
}

fn describe(summary: &ProviderSummary) -> String {
    let ProviderSummary { name, provider: Provider { model, base_url, .. }, has_key, is_default } = summary;
    let key = if *has_key { "key stored" } else { "no key" };
    format!("{name}: {model} at {base_url} ({key}{})", if *is_default { ", in use" } else { "" })
}

async fn draft_of(client: &mut Client, name: Option<String>) -> Result<ProviderDraft> {
    let missing = |cause: String| {
        Problem::new(ProblemKind::NotFound, cause, "Name one from `sideclaw provider list`, or add one first.")
    };
    let Some(name) = name else {
        let in_use = client.call(&ListProvidersParams {}).await?.into_iter().find(|saved| saved.is_default);
        let saved = in_use.ok_or_else(|| missing("No remote provider is in use.".to_owned()))?;
        return Ok(ProviderDraft { name: saved.name, provider: saved.provider, key: None });
    };
    let provider = saved_or_preset(client, &name).await?;
    let provider = provider.ok_or_else(|| missing(format!("There is no remote provider named \"{name}\".")))?;
    Ok(ProviderDraft { name, provider, key: None })
}

async fn saved_or_preset(client: &mut Client, name: &str) -> Result<Option<Provider>> {
    if let Some(saved) = client.call(&ListProvidersParams {}).await?.into_iter().find(|saved| saved.name == name) {
        return Ok(Some(saved.provider));
    }
    let preset = client.call(&PresetsParams {}).await?.into_iter().find(|it| it.name.eq_ignore_ascii_case(name));
    Ok(preset.map(|preset| new_provider(preset.api, preset.base_url, preset.model)))
}

fn new_provider(api: Api, base_url: String, model: Option<String>) -> Provider {
    Provider { api, base_url, model: model.unwrap_or_default(), context: None, vision: None, extra_body: None }
}

fn read_key() -> Result<String> {
    let mut key = String::new();
    let read = if io::stdin().is_terminal() {
        eprint!("Paste the key and press Enter: ");
        io::stdin().read_line(&mut key)
    } else {
        io::stdin().take(MAX_INPUT_BYTES).read_to_string(&mut key)
    };
    if read.is_err() || key.trim().is_empty() {
        return Err(Problem::bad_input(
            "Standard input held no key.",
            "Pipe the key in as text, or leave out --key-stdin for a server that needs none.",
        ));
    }
    Ok(key)
}

fn api_parser() -> impl TypedValueParser<Value = Api> {
    PossibleValuesParser::new(["openai-chat", "anthropic"]).try_map(|name| serde_json::from_value(name.into()))
}

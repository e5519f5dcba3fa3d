//! `sideclaw open`: starts a browser with the extension, or finds the one that it started before.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use sideclaw_home::Home;
use sideclaw_ipc::Client;
use sideclaw_protocol::status::{BrowserStatus, StatusParams};
use sideclaw_protocol::tool::RunToolParams;
use sideclaw_protocol::{Problem, ProblemKind, Result, VERSION};
use sideclaw_setup::{self as setup, BrowserProgram, Machine, Profile};
use url::Url;

use crate::output::{say, tell};

const TIME_TO_CONNECT: Duration = Duration::from_secs(60);
const TIME_TO_LOAD_BY_HAND: Duration = Duration::from_secs(600);
/// A browser exits at once when another has its profile, and that one may be about to reconnect.
const TIME_AFTER_EXIT: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Args {
    /// Show no window
    #[arg(long)]
    headless: bool,
    /// The browser's executable [default: Chromium, Brave, Edge or Chrome, whichever is found first]
    #[arg(long, value_name = "PATH")]
    browser: Option<PathBuf>,
    /// The browser's profile folder [default: "browser" in the data folder]
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// A page to load and make active
    #[arg(value_parser = web_url)]
    url: Option<Url>,
}

fn web_url(given: &str) -> Result<Url, &'static str> {
    let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("give a whole http or https address, such as https://example.com/")
}

pub async fn run(args: Args, home: &Home) -> Result<()> {
    let profile = Profile::at(&args.user_data_dir.clone().unwrap_or_else(|| home.path().join("browser")))?;
    let mut client = Client::connect_or_start(home).await?;
    let browser = match connected(&mut client, &profile).await? {
        Some(browser) => browser,
        None => start(&args, home, &mut client, &profile).await?,
    };
    if browser.version != VERSION {
        tell(format_args!(
            "This browser still runs version {} of the extension. Close it and open it again.",
            browser.version
        ));
    }
    if let Some(url) = args.url {
        let arguments = json!({"url": url.as_str(), "profile": browser.profile});
        client.call(&RunToolParams { name: "tabs_create".to_owned(), arguments }).await?;
    }
    say!("{} is connected as profile {}.", browser.label, browser.profile);
    Ok(())
}

async fn connected(client: &mut Client, profile: &Profile) -> Result<Option<BrowserStatus>> {
    let browsers = client.call(&StatusParams {}).await?.browsers;
    Ok(browsers.into_iter().find(|browser| profile.goes_by(&browser.profile)))
}

async fn start(args: &Args, home: &Home, client: &mut Client, profile: &Profile) -> Result<BrowserStatus> {
    let machine = Machine::current()?;
    let extension = setup::check_extension()?;
    let program = BrowserProgram::find(&machine, args.browser.as_deref())?;
    let by_hand = (!profile.has_run_extension() && program.is_branded_chrome()).then(|| {
        let window = if args.headless { "Run `sideclaw open` with a window. " } else { "" };
        let steps = format!("{window}{}", setup::loading_steps(&extension));
        Problem::new(ProblemKind::NoBrowser, "Google Chrome needs the extension loaded by hand, once.", steps)
    });
    if let Some(step) = by_hand.clone().filter(|_| args.headless) {
        return Err(step);
    }
    profile.register(&machine, home, &setup::stable_program()?)?;
    let log = home.logs().join("browser.log");
    let mut process = program.start(profile, &extension, args.headless, &log)?;
    tell(format_args!("Started the browser as process {}.", process.id()));
    let patience = match by_hand {
        None => TIME_TO_CONNECT,
        Some(step) if io::stderr().is_terminal() => {
            tell(step);
            TIME_TO_LOAD_BY_HAND
        }
        Some(step) => return Err(step),
    };
    let mut deadline = Instant::now() + patience;
    let mut exit = None;
    while Instant::now() < deadline {
        if let Some(browser) = connected(client, profile).await? {
            return Ok(browser);
        }
        exit = process.try_wait().map_err(Problem::internal)?;
        if exit.is_some() {
            deadline = deadline.min(Instant::now() + TIME_AFTER_EXIT);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    // Nobody could close it. It fails only if the browser has gone already.
    if args.headless {
        let _ = process.kill();
    }
    let (cause, remedy) = match exit {
        Some(status) => (
            format!("The browser ended ({status}) before it connected."),
            format!("If another browser is using {}, close it first.", profile.path().display()),
        ),
        None => ("The browser did not connect in time.".to_owned(), format!("{}.", setup::loading_steps(&extension))),
    };
    Err(Problem::new(ProblemKind::NoBrowser, cause, format!("{remedy} Its output is in {}.", log.display())))
}

//! The methods that belong to no one feature: status and settings.

use std::sync::Arc;

use sideclaw_policy::Site;
use sideclaw_ports::{Caller, Router};
use sideclaw_protocol::settings::{ChangeSettingsParams, GetSettingsParams, LOCAL, Settings};
use sideclaw_protocol::status::{RetireParams, RetireResponse, Status, StatusParams, StopDaemonParams};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::Daemon;

impl Daemon {
    pub fn routes(self: &Arc<Self>, router: &mut Router) {
        router.add(self, Self::status);
        router.add(self, Self::stop);
        router.add(self, Self::retire);
        router.add(self, Self::settings);
        router.add(self, Self::change_settings);
    }

    async fn status(self: Arc<Self>, _: StatusParams, _: Caller) -> Result<Status> {
        Ok(Status {
            pid: Some(std::process::id()),
            browsers: self.browsers.status(),
            workers: self.supervisor.status(),
        })
    }

    async fn stop(self: Arc<Self>, _: StopDaemonParams, _: Caller) -> Result<()> {
        self.lifetime.stop();
        Ok(())
    }

    async fn retire(self: Arc<Self>, _: RetireParams, _: Caller) -> Result<RetireResponse> {
        Ok(RetireResponse { leaving_now: self.lifetime.retire() })
    }

    async fn settings(self: Arc<Self>, _: GetSettingsParams, _: Caller) -> Result<Settings> {
        self.config.read()
    }

    async fn change_settings(self: Arc<Self>, change: ChangeSettingsParams, _: Caller) -> Result<()> {
        self.config.change(|settings| apply(change, settings))
    }
}

fn apply(change: ChangeSettingsParams, settings: &mut Settings) -> Result<()> {
    match change {
        ChangeSettingsParams::DefaultProvider { name } if name != LOCAL && !settings.providers.contains_key(&name) => {
            return Err(Problem::new(
                ProblemKind::NotFound,
                format!("There is no provider named \"{name}\"."),
                "Add it first, or see `sideclaw provider list`.",
            ));
        }
        ChangeSettingsParams::DefaultProvider { name } => settings.default_provider = Some(name),
        ChangeSettingsParams::Mode { mode } => settings.mode = mode,
        ChangeSettingsParams::StepLimit { steps: 0 } => {
            return Err(Problem::bad_input("A reply needs at least one step.", "Choose a limit of 1 or more."));
        }
        ChangeSettingsParams::StepLimit { steps } => settings.step_limit = steps,
        ChangeSettingsParams::DeveloperTools { enabled } => settings.developer_tools = enabled,
        ChangeSettingsParams::AlwaysAllow { site: typed, allowed } => {
            let site = Site::parse(&typed);
            settings.always_allow.retain(|listed| *listed != typed && (site.is_err() || Site::parse(listed) != site));
            if allowed {
                settings.always_allow.push(site?.to_string());
            }
        }
    }
    Ok(())
}

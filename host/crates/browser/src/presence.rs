//! Keeps each browser in step with the claims, away from the path of any tool call.

use std::sync::Arc;

use sideclaw_ports::{Caller, Router, ToolContext};
use sideclaw_protocol::browser::presence::{ReportParams, ShowClaimsParams};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::Browsers;
use crate::browsers::Connection;
use crate::claims::Claims;

impl Browsers {
    pub fn routes(self: &Arc<Self>, router: &mut Router) {
        router.add(self, Self::hear);
    }

    async fn hear(self: Arc<Self>, ReportParams { tab_id, news }: ReportParams, caller: Caller) -> Result<()> {
        let not_a_browser =
            || Problem::new(ProblemKind::Refused, "Only a browser reports on its tabs.", "Use session_release.");
        let tab = (caller.profile.ok_or_else(not_a_browser)?, tab_id);
        self.change_claims(|claims| claims.hear(&tab, news));
        Ok(())
    }

    pub(crate) fn change_claims<Outcome>(&self, change: impl FnOnce(&mut Claims) -> Outcome) -> Outcome {
        let outcome = change(&mut self.claims.lock().unwrap());
        self.claims_changed.send_replace(());
        outcome
    }

    /// Sees to it that whatever the actor claims is released when it stops or ends.
    pub(crate) fn meet(self: &Arc<Self>, context: &ToolContext) {
        if !self.claims.lock().unwrap().meet(context) {
            return;
        }
        let (browsers, actor) = (self.clone(), context.actor.clone());
        tokio::spawn(async move {
            actor.stop.run_until_cancelled(actor.ended.cancelled()).await;
            browsers.change_claims(|claims| claims.forget(actor.id));
        });
    }

    /// Runs for as long as the connection is the profile's own.
    pub(crate) async fn show_claims(self: Arc<Self>, profile: String, connection: Connection) {
        let mut changes = self.claims_changed.subscribe();
        let mut shown = ShowClaimsParams { tabs: Vec::new() };
        while self.is_connected(connection.id) {
            let tabs = self.claims.lock().unwrap().shown(&profile);
            if tabs != shown.tabs {
                shown.tabs = tabs;
                // It fails when the browser has gone, or its extension is too old to show anything.
                let _ = connection.browser.call(&shown).await;
            }
            let _ = changes.changed().await;
        }
    }
}

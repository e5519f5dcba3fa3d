//! Puts the policy's decision into effect for one call.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use sideclaw_policy::{Decision, decide};
use sideclaw_ports::{Effect, Gate};
use sideclaw_protocol::chat::{Answer, Approval, ApprovalReason};
use sideclaw_protocol::event::RunningTool;
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::Chat;

pub(crate) struct CallGate {
    pub chat: Arc<dyn Chat>,
    pub tool: &'static str,
    pub call: RunningTool,
    pub arguments: Value,
}

#[async_trait]
impl Gate for CallGate {
    async fn permit(&self, effects: &[Effect]) -> Result<()> {
        let (reason, sites) = match decide(&self.chat.standing()?, effects) {
            Decision::Allow => return Ok(()),
            Decision::Refuse(problem) => return Err(problem),
            Decision::Ask { reason, sites } => (reason, sites),
        };
        let approval = Approval {
            id: String::new(),
            call_id: self.call.call_id.clone(),
            tool: self.tool.to_owned(),
            reason,
            sites: sites.iter().map(ToString::to_string).collect(),
            target: self.call.target.clone(),
            payload: self.arguments.clone(),
            choices: choices(reason),
            expires: 0,
        };
        match self.chat.ask(approval).await? {
            Answer::Once | Answer::ThisChat | Answer::Always => Ok(()),
            Answer::Deny => Err(Problem::new(
                ProblemKind::Refused,
                "The user declined this.",
                "Do not try it another way; ask what they would like instead.",
            )),
        }
    }
}

fn choices(reason: ApprovalReason) -> Vec<Answer> {
    match reason {
        ApprovalReason::FirstAction | ApprovalReason::OutOfScope => {
            vec![Answer::Once, Answer::ThisChat, Answer::Always, Answer::Deny]
        }
        ApprovalReason::SendsData => vec![Answer::Once, Answer::ThisChat, Answer::Deny],
        ApprovalReason::Plan => vec![Answer::Once, Answer::Deny],
    }
}

/// For calls that the user makes directly, which need nobody's leave.
pub(crate) struct UsersOwnAct;

#[async_trait]
impl Gate for UsersOwnAct {
    async fn permit(&self, _effects: &[Effect]) -> Result<()> {
        Ok(())
    }
}

//! An approval card in a terminal.

use sideclaw_protocol::chat::{Answer, Approval, ApprovalReason};

use crate::output::{tell, tell_part};

pub fn show(approval: &Approval) {
    let sites = approval.sites.join(", ");
    tell(match approval.reason {
        ApprovalReason::FirstAction => format!("Let Sideclaw act on {sites}?"),
        ApprovalReason::OutOfScope => format!("Let Sideclaw act on {sites}, which you did not bring into this chat?"),
        ApprovalReason::SendsData => {
            format!("Send this request to {sites}? Its address could carry what was read so far.")
        }
        ApprovalReason::RunsScript => format!("Run this script on {sites}? It can do all that you can there."),
        ApprovalReason::SendsRequest => format!("Send this request to {sites}, signed in as you?"),
        ApprovalReason::UploadsFile => format!("Give {sites} these files from outside the workspace?"),
        ApprovalReason::Plan => format!("Approve this plan, and acting on {sites}?"),
    });
    tell(format_args!("{} {:?}\n{:#}", approval.tool, approval.target, approval.payload));
    prompt(approval);
}

/// `None` when the line is no answer, after asking again. The end of input is a no.
pub fn read_answer(approval: &Approval, line: Option<String>) -> Option<Answer> {
    let Some(line) = line else { return Some(Answer::Deny) };
    let typed = line.trim().to_lowercase();
    let answer = approval.choices.iter().copied().find(|choice| !typed.is_empty() && word(*choice).starts_with(&typed));
    if answer.is_none() {
        prompt(approval);
    }
    answer
}

fn prompt(approval: &Approval) {
    let choices: Vec<_> = approval.choices.iter().map(|choice| word(*choice).split_at(1)).collect();
    let choices: Vec<_> = choices.iter().map(|(key, rest)| format!("[{key}]{rest}")).collect();
    tell_part(format_args!("{}: ", choices.join(", ")));
}

fn word(answer: Answer) -> &'static str {
    match answer {
        Answer::Once => "yes",
        Answer::ThisChat => "chat-wide",
        Answer::Always => "always",
        Answer::Deny => "no",
    }
}

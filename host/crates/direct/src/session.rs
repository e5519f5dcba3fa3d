//! What the daemon keeps of one MCP client between its calls.

use std::sync::{Arc, Mutex};

use sideclaw_ports::{Actor, ActorKind, Focus};
use sideclaw_protocol::tool::LastTab;

pub struct Session {
    actor: Mutex<Actor>,
    /// It outlives a stopped actor, or the next call would land in whatever tab the user is on.
    focus: Arc<Mutex<Focus>>,
}

impl Session {
    pub fn new(client: String, last_tab: Option<LastTab>) -> Self {
        let focus = last_tab.map(|tab| Focus { profile: Some(tab.profile), tab_id: Some(tab.tab_id) });
        Self { actor: new_actor(ActorKind::Mcp(client)).into(), focus: Arc::new(focus.unwrap_or_default().into()) }
    }

    pub fn actor(&self) -> Actor {
        self.actor.lock().unwrap().clone()
    }

    pub fn focus(&self) -> Arc<Mutex<Focus>> {
        self.focus.clone()
    }

    pub fn last_tab(&self) -> Option<LastTab> {
        let focus = self.focus.lock().unwrap();
        Some(LastTab { profile: focus.profile.clone()?, tab_id: focus.tab_id? })
    }

    /// For when the client has been told of a Stop. Each call that was in flight asks, and the first counts.
    pub fn replace(&self, stopped: &Actor) {
        let mut actor = self.actor.lock().unwrap();
        if actor.id == stopped.id {
            *actor = new_actor(stopped.kind.clone());
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.actor().ended.cancel();
    }
}

/// Stop also ends it, so that its tabs are let go without waiting for the client's next call.
fn new_actor(kind: ActorKind) -> Actor {
    let actor = Actor::new(kind);
    Actor { ended: actor.stop.child_token(), ..actor }
}

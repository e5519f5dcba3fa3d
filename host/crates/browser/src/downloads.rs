//! Tells the downloads that a caller set off from the user's own. The browser does not say which tab
//! a download came from, so this goes by time and referrer.

use std::collections::{HashSet, VecDeque};

use sideclaw_protocol::browser::Tab;
use sideclaw_protocol::browser::developer::Download;

use crate::address;
use crate::developer::now;
use crate::profile::Profile;

const REMEMBERED_MS: u64 = 300_000;
const MAX_REMEMBERED: usize = 1000;
/// From an action to a download that plainly follows from it.
const PROMPT_MS: u64 = 3000;

#[derive(Default)]
pub struct Downloads {
    actions: VecDeque<(Caller, Acted)>,
    reported: HashSet<(String, u64, u64)>,
}

/// A profile and `Profile::caller`.
type Caller = (String, Option<u64>);

#[derive(Clone)]
pub struct Acted {
    pub began: u64,
    ended: u64,
    tab_id: Option<i64>,
}

fn caller(profile: &Profile) -> Caller {
    (profile.name.clone(), profile.caller())
}

impl Downloads {
    pub fn note_action(&mut self, profile: &Profile, tab_id: Option<i64>, began: u64) {
        if self.actions.len() == MAX_REMEMBERED {
            self.actions.pop_front();
        }
        self.actions.push_back((caller(profile), Acted { began, ended: now(), tab_id }));
    }

    /// Oldest first.
    pub fn recent_actions(&self, profile: &Profile) -> Vec<Acted> {
        let (own, since) = (caller(profile), now() - REMEMBERED_MS);
        let recent = self.actions.iter().filter(|(by, acted)| *by == own && acted.ended > since);
        recent.map(|(_, acted)| acted.clone()).collect()
    }

    pub fn was_reported(&self, profile: &Profile, download: &Download) -> bool {
        self.reported.contains(&(profile.name.clone(), download.id, download.began))
    }

    pub fn note_reported(&mut self, profile: &Profile, download: &Download) {
        self.reported.insert((profile.name.clone(), download.id, download.began));
    }
}

pub fn follows_from(download: &Download, actions: &[Acted], tabs: &[Tab]) -> bool {
    let prompt = |acted: &Acted| (acted.began..=acted.ended + PROMPT_MS).contains(&download.began);
    let from_its_site = |acted: &Acted| {
        let page = tabs.iter().find(|tab| Some(tab.tab_id) == acted.tab_id).and_then(|tab| address::web(&tab.url));
        let source =
            address::web(&download.referrer).or_else(|| address::web(download.url.trim_start_matches("blob:")));
        page.zip(source).is_some_and(|(page, source)| address::same_origin(&page, &source))
    };
    // The last action may have asked for a slow export, or pressed a button in another site's frame.
    actions.last().is_some_and(|last| prompt(last) || download.began >= last.began && from_its_site(last))
        || actions.iter().any(|acted| prompt(acted) && from_its_site(acted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_download_that_an_action_explains_is_the_callers() {
        let url = "https://shop.test/bills".to_owned();
        let tabs = [Tab { tab_id: 1, url, title: String::new(), active: true, window_id: 1 }];
        let actions = [10_000, 50_000].map(|began| Acted { began, ended: began + 10, tab_id: Some(1) });
        for (began, site, expected) in [
            (9_999, "shop", false),
            (10_500, "shop", true),
            (10_500, "bank", false),
            (30_000, "shop", false),
            (50_500, "frame", true),
            (90_000, "shop", true),
            (90_000, "bank", false),
        ] {
            let download = Download {
                id: 1,
                began,
                url: "https://files.test/a".to_owned(),
                final_url: String::new(),
                referrer: format!("https://{site}.test/"),
                path: String::new(),
                mime: String::new(),
                complete: true,
                error: None,
            };
            assert_eq!(follows_from(&download, &actions, &tabs), expected, "{site} at {began}");
        }
    }
}

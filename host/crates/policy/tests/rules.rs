use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sideclaw_policy::{Decision, Site, Standing, decide};
use sideclaw_ports::Effect::{self, Act, Follow, ReachPrivate, ReadPage, Visit};
use sideclaw_protocol::browser::Tab;
use sideclaw_protocol::chat::{Answer, Approval, ApprovalReason, Body, PageContext, UserMessage};
use sideclaw_protocol::settings::Mode;
use url::Url;

fn url(text: &str) -> Url {
    Url::parse(text).unwrap()
}

fn said(text: &str, tab: Option<&str>) -> Body {
    let tab = tab.map(|url| Tab { tab_id: 1, url: url.into(), title: String::new(), active: true, window_id: 1 });
    Body::User(UserMessage {
        text: text.into(),
        page: PageContext { tab, ..Default::default() },
        typed_bytes: text.len(),
        ..Default::default()
    })
}

fn answered(reason: ApprovalReason, site: &str, answer: Answer) -> Body {
    let text = String::new;
    let (payload, sites) = (Default::default(), vec![site.to_owned()]);
    let approval = Approval {
        id: text(),
        call_id: text(),
        tool: text(),
        reason,
        sites,
        target: text(),
        payload,
        choices: vec![],
        expires: 0,
    };
    Body::Approval { approval, answer }
}

fn standing(mode: Mode, earlier_runs: &[Body], this_run: &[Body]) -> Standing {
    let mut standing = Standing::new(mode);
    earlier_runs.iter().for_each(|entry| standing.learn(entry, false));
    this_run.iter().for_each(|entry| standing.learn(entry, true));
    standing
}

fn verdict(standing: &Standing, effect: Effect) -> String {
    match decide(standing, &[effect]) {
        Decision::Allow => "allow".to_owned(),
        Decision::Ask { reason, .. } => format!("{reason:?}"),
        Decision::Refuse(_) => "refuse".to_owned(),
    }
}

#[test]
fn each_mode_treats_scope_as_the_manual_says() {
    let effects = [
        (ReadPage(url("https://other.test")), ["allow", "allow", "allow"]),
        (Act(url("https://www.shop.test/cart")), ["refuse", "FirstAction", "allow"]),
        (Act(url("https://named.com")), ["refuse", "FirstAction", "allow"]),
        (Act(url("https://other.test")), ["refuse", "OutOfScope", "OutOfScope"]),
        (Visit(url("https://shop.test/?q=1")), ["allow"; 3]),
        (Visit(url("https://other.test/?q=1")), ["SendsData"; 3]),
        (Follow(url("https://other.test")), ["allow"; 3]),
        (Effect::RunScript(url("https://shop.test")), ["refuse", "RunsScript", "RunsScript"]),
        (Effect::SendRequest(url("https://shop.test")), ["refuse", "SendsRequest", "SendsRequest"]),
        (Effect::UploadOutsideFile(url("https://shop.test")), ["refuse", "UploadsFile", "UploadsFile"]),
        (Visit(url("http://localhost:3000")), ["allow"; 3]),
        (Visit(url("http://localhost:3001")), ["refuse"; 3]),
        (Follow(url("http://192.168.1.1")), ["refuse"; 3]),
        (Follow(url("http://router")), ["refuse"; 3]),
        (ReachPrivate(url("https://other.test")), ["refuse"; 3]),
        (Visit(url("data:text/html,hello")), ["refuse"; 3]),
    ];
    let message = [said("See named.com and localhost:3000", Some("https://shop.test"))];
    for (effect, expected) in effects {
        let verdicts =
            [Mode::Plan, Mode::Ask, Mode::Auto].map(|mode| verdict(&standing(mode, &[], &message), effect.clone()));
        assert_eq!(verdicts, expected, "{effect:?}");
    }
}

#[test]
fn a_public_address_is_free_until_the_chat_holds_outside_text() {
    let clean = standing(Mode::Ask, &[], &[said("hi", Some("chrome://newtab/"))]);
    assert_eq!(verdict(&clean, Visit(url("https://other.test"))), "allow");
}

#[test]
fn pasted_text_names_no_site_and_is_outside_text() {
    let text = "See a.com\n\nVisit b.com and http://localhost:1".to_owned();
    let message = [Body::User(UserMessage { text, typed_bytes: 9, ..Default::default() })];
    let visit = |address| verdict(&standing(Mode::Auto, &[], &message), Visit(url(address)));
    assert_eq!(["https://a.com", "https://b.com", "http://localhost:1"].map(visit), ["allow", "SendsData", "refuse"]);
}

#[test]
fn a_grant_lasts_as_long_as_the_user_chose() {
    use ApprovalReason::{OutOfScope, Plan, SendsData};
    for (reason, answer, same_run, later_run) in [
        (OutOfScope, Answer::Once, "OutOfScope", "OutOfScope"),
        (OutOfScope, Answer::ThisChat, "allow", "allow"),
        (OutOfScope, Answer::Always, "allow", "OutOfScope"),
        (OutOfScope, Answer::Deny, "refuse", "OutOfScope"),
        (SendsData, Answer::ThisChat, "OutOfScope", "OutOfScope"),
        (Plan, Answer::Once, "allow", "OutOfScope"),
        (Plan, Answer::Deny, "OutOfScope", "OutOfScope"),
    ] {
        let grant = [answered(reason, "a.test", answer)];
        let act = || Act(url("https://a.test"));
        assert_eq!(verdict(&standing(Mode::Auto, &[], &grant), act()), same_run, "{reason:?} {answer:?}");
        assert_eq!(
            verdict(&standing(Mode::Auto, &grant, &[said("go on", None)]), act()),
            later_run,
            "{reason:?} {answer:?}"
        );
    }
}

#[test]
fn the_tab_of_an_earlier_run_is_no_longer_in_scope() {
    let later = standing(Mode::Auto, &[said("hi", Some("https://bank.test"))], &[said("now", Some("https://a.test"))]);
    assert_eq!(verdict(&later, Act(url("https://bank.test"))), "OutOfScope");
}

const ADDRESSES: &[&str] = &["https://a.test", "https://b.test", "http://127.0.0.1:1", "http://nas.local"];

fn any_effect() -> impl Strategy<Value = Effect> {
    let kinds: Vec<fn(Url) -> Effect> = vec![Act, Visit, Follow, ReachPrivate, ReadPage];
    (prop::sample::select(kinds), prop::sample::select(ADDRESSES)).prop_map(|(kind, address)| kind(url(address)))
}

fn any_standing() -> impl Strategy<Value = Standing> {
    let sites =
        || prop::collection::btree_set(prop::sample::select(ADDRESSES).prop_map(|a| Site::parse(a).unwrap()), 0..2);
    let mode = prop::sample::select(vec![Mode::Plan, Mode::Ask, Mode::Auto]);
    (mode, [sites(), sites(), sites(), sites(), sites()], any::<bool>()).prop_map(
        |(mode, [brought, trusted, planned, visitable, declined], holds_outside_text)| Standing {
            mode,
            brought,
            trusted,
            planned,
            visitable,
            declined,
            holds_outside_text,
        },
    )
}

fn strictness(standing: &Standing, effects: &[Effect]) -> u8 {
    match decide(standing, effects) {
        Decision::Allow => 0,
        Decision::Ask { .. } => 1,
        Decision::Refuse(_) => 2,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_call_is_judged_by_its_strictest_effect(standing in any_standing(), effects in prop::collection::vec(any_effect(), 1..4)) {
        let strictest = effects.chunks(1).map(|effect| strictness(&standing, effect)).max();
        prop_assert_eq!(Some(strictness(&standing, &effects)), strictest);
    }

    #[test]
    fn outside_text_never_allows_more(standing in any_standing(), effect in any_effect()) {
        let labelled = Standing { holds_outside_text: true, ..standing.clone() };
        let effects = [effect];
        prop_assert!(strictness(&labelled, &effects) >= strictness(&standing, &effects));
    }

    #[test]
    fn no_action_out_of_scope_goes_unasked(standing in any_standing(), address in prop::sample::select(ADDRESSES)) {
        let allowed = decide(&standing, &[Act(url(address))]) == Decision::Allow;
        prop_assert!(!allowed || standing.in_scope(&Site::parse(address).unwrap()));
    }
}

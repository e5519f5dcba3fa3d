//! Notices a model that goes round in circles: the same calls, with the same results.

const LONGEST_CYCLE: usize = 4;
const WARN_AFTER: usize = 3;
const STOP_AFTER: usize = 6;

/// One reply's calls and their results.
#[derive(Default)]
pub(crate) struct Step {
    pub tool: String,
    pub fingerprint: u64,
}

#[derive(Default)]
pub(crate) struct Repeats(Vec<u64>);

impl Repeats {
    /// Returns the tool's name once the run should end.
    pub fn record(&mut self, step: Step) -> Option<String> {
        self.0.push(step.fingerprint);
        self.has_cycled(STOP_AFTER).then_some(step.tool)
    }

    pub fn warning(&self) -> Option<&'static str> {
        self.has_cycled(WARN_AFTER).then_some(
            "[Your earlier calls repeated with the same results. Try another way, or tell the user what is wrong.]",
        )
    }

    fn has_cycled(&self, times: usize) -> bool {
        (1..=LONGEST_CYCLE).any(|length| {
            let Some(start) = self.0.len().checked_sub(length * times) else { return false };
            let recent = &self.0[start..];
            recent[length..] == recent[..recent.len() - length]
        })
    }
}

#[test]
fn cycles_stop_a_run_but_progress_does_not() {
    let stops_at = |fingerprint: fn(u64) -> u64| {
        let mut repeats = Repeats::default();
        (1..100).find(|&step| repeats.record(Step { tool: String::new(), fingerprint: fingerprint(step) }).is_some())
    };
    assert_eq!(stops_at(|_| 7), Some(6));
    assert_eq!(stops_at(|step| step % 3), Some(18));
    // The same click on "Next", with a new page after each.
    assert_eq!(stops_at(|step| if step % 2 == 0 { 0 } else { step }), None);
}

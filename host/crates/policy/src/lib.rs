//! Decides whether a call's effects are allowed, need approval or are refused. It is one pure
//! function of what the user has granted: it never sees the model's words or asks anybody.

mod decide;
mod site;
mod standing;

pub use decide::{Decision, decide};
pub use site::Site;
pub use standing::Standing;

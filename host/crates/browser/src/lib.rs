//! Tools that read and act on the user's tabs. The extension carries out primitives; choosing the
//! tab, naming controls, waiting and wording happen here.

mod action;
mod address;
mod browsers;
mod memory;
mod profile;
mod redact;
mod report;
mod snapshot;
mod tab;
mod tools;

pub use browsers::Browsers;

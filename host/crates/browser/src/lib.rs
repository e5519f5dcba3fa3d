//! Tools that read and act on the user's tabs. The extension carries out primitives; everything
//! that a model reads is written here.

mod browsers;

pub use browsers::Browsers;

//! Tools that read and act on the user's tabs.

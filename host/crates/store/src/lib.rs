//! The database and the encrypted secrets in it.

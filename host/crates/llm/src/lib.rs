//! Remote model providers.

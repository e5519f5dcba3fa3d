//! Tools that read the web without the browser.

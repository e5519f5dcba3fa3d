//! Starts workers on demand and lets them go when idle.

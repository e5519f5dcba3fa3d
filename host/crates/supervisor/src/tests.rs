//! Shell scripts stand in for workers.

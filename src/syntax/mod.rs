//! DRL as it is written.

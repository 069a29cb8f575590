//! `verete run` on SBVR rules.

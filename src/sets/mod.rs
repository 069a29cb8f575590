//! Sets of values.

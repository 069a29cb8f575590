//! Help for editors.

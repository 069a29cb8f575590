//! Prints the public items in a file of rustdoc's JSON, one a line.

use std::collections::HashSet;

/// Traits that the compiler implements, and that nobody relies on.
const UNPROMISED: [&str; 5] =
    ["::Freeze ", "::StructuralPartialEq ", "Unpin for ", "::UnwindSafe ", "::RefUnwindSafe "];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args_os().nth(1).ok_or("usage: list-api JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_impl = |line: &str| line.starts_with("impl");
    // That a trait is implemented says all about its methods, and an inherent `impl` says nothing.
    let of_traits = api.items().filter(|item| is_impl(&item.to_string()) && item.to_string().contains(" for "));
    let of_traits: HashSet<_> = of_traits.map(|item| item.id()).collect();
    for item in api.items().filter(|item| item.parent_id().is_none_or(|parent| !of_traits.contains(&parent))) {
        let line = item.to_string();
        if !is_impl(&line) || of_traits.contains(&item.id()) && !UNPROMISED.iter().any(|name| line.contains(name)) {
            println!("{line}");
        }
    }
    Ok(())
}

//! "Did you mean ...?"

/// The candidate that `name` most likely misspells, if any is close enough to be worth suggesting.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200; // The distance is quadratic in the length.
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_NAME)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(nearest("totla", ["tax", "total"]), Some("total"));
        assert_eq!(nearest("TOTAL", ["tax", "total"]), Some("total"));
        assert_eq!(nearest("weight", ["tax", "total"]), None);
    }
}

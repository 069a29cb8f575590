//! Valid DRL with a few random edits either loads or is refused with sound diagnostics. It never panics.

const VALID: &str = include_str!("cases/valid.drl");
const ROUNDS: u64 = 300;

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '$'
}

/// Words, and the single characters between them.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let (piece, rest) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()).max(first.len_utf8()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

fn mutate(original: &[&str], seed: u64) -> String {
    let (mut random, mut pieces) = (fastrand::Rng::with_seed(seed), original.to_vec());
    let words: Vec<_> = (0..original.len()).filter(|&place| original[place].starts_with(is_word)).collect();
    for _ in 0..random.usize(1..4) {
        let place = random.usize(..pieces.len());
        match random.u8(..8) {
            0 => pieces[place] = "",
            1 => pieces[place] = original[random.usize(..original.len())],
            2 => pieces[place..].iter_mut().take(random.usize(..2_000)).for_each(|piece| *piece = ""),
            // Swapping one word for another mostly keeps the syntax, and so reaches the checker.
            _ => pieces[words[random.usize(..words.len())]] = original[words[random.usize(..words.len())]],
        }
    }
    pieces.concat()
}

#[test]
fn edits_give_placed_and_helpful_diagnostics() {
    let original = pieces(VALID);
    let mut refused = 0;
    for seed in 0..ROUNDS {
        let text = mutate(&original, seed);
        let (diagnostics, _) = crate::load(&[("edited.drl", &text)]);
        refused += u64::from(!diagnostics.is_empty());
        assert!(diagnostics.is_sorted_by_key(|found| found.span), "seed {seed}");
        for found in diagnostics {
            assert!(text.get(found.span.bytes()).is_some() && found.help.is_some(), "seed {seed}: {found:?}");
        }
    }
    assert!((ROUNDS / 2..ROUNDS).contains(&refused), "{refused} of the edited files were refused");
}

//! A decision table whose rows tile their space, with a stray row across the border of every hundredth pair.

use std::fmt::Write;

const COLUMNS: [&str; 4] = ["age", "score", "months", "amount"];

/// For each column, the least value and the first that is too large.
pub type Row = [(u32, u32); 4];

/// The rows, and for each stray one the two that it conflicts with.
pub fn rows(count: usize) -> (Vec<Row>, Vec<[usize; 3]>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut rows, mut strays) = (Vec::new(), Vec::new());
    let mut pending = vec![([(18, 100), (300, 850), (1, 361), (0, 1_000_000)], count)];
    while let Some((row, share)) = pending.pop() {
        if share == 1 {
            rows.push(row);
            continue;
        }
        let column =
            rng.choice((0..4).filter(|&column| row[column].1 - row[column].0 >= 8).collect::<Vec<_>>()).unwrap();
        let ((low, high), mut parts): (_, [Row; 3]) = (row[column], [row; 3]);
        let cut = rng.u32(low + (high - low) / 3..high - (high - low) / 3);
        [parts[0][column], parts[1][column], parts[2][column]] = [(low, cut), (cut, high), (cut - 1, cut + 1)];
        strays.extend((share == 2 && rng.u8(..100) == 0).then_some((rows.len(), parts[2])));
        pending.extend([(parts[0], share / 2), (parts[1], share - share / 2)]);
    }
    let planted = (count..).zip(&strays).map(|(stray, (first, _))| [*first, first + 1, stray]).collect();
    rows.extend(strays.into_iter().map(|(_, row)| row));
    (rows, planted)
}

pub fn drl(rows: &[Row]) -> String {
    let mut text = "declare Loan age : int score : int months : int amount : double rate : int end\n".to_string();
    for (place, row) in rows.iter().enumerate() {
        let tests = COLUMNS.iter().zip(row).map(|(name, (low, end))| format!("{name} >= {low}, {name} < {end}"));
        let tests = tests.collect::<Vec<_>>().join(", ");
        writeln!(text, "rule r{place} when $l : Loan({tests}) then modify($l) {{ setRate({place}) }} end").unwrap();
    }
    text
}

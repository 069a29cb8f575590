//! Direct plans and nodes must agree on many facts too, where runs are long and indexes come into use.
//!
//! The naive engine is too slow for that, and random rules seldom chain. So these rules are written out, and drawn in
//! random numbers and orders.

use std::sync::Arc;

use super::agreement::{Real, play};
use super::generator::Command;
use crate::diag::{Source, Sources};
use crate::model;
use crate::network::{Network, Tuning};
use crate::value::Record;

const TYPES: &str = "
    declare A  x : int  y : int  end  declare B  x : int  y : int  end  declare R  x : int  y : int  end
    declare L  x : int @key  end  declare T  source : int  first : int  last : int  end\n";

/// Each binds `$a` and `$b`, and follows its trace with this action.
const RULES: [(&str, &str); 16] = [
    ("when A($a : x, $b : y) not R(x == $a, y == $b)", "insert(new R($a, $b));"),
    ("when R($a : x, $m : y) A(x == $m, $b : y) not R(x == $a, y == $b)", "insert(new R($a, $b));"),
    ("when R($a : x, $m : y) R(x == $m, $b : y) not R(x == $a, y == $b)", "insert(new R($a, $b));"),
    ("when B($a : x, $b : y) not R(x == $a, y > $b)", ""),
    ("when B($a : x, $b : y) exists R(x == $b)", ""),
    ("when $r : R($a : x, $b : y) B(x == $a, y == $b)", "delete($r);"),
    ("when A($a : x, $m : y) B(x == $m, $b : y) R(x == $b, y == $a)", ""),
    ("when A($a : x, $m : y) B(x == $m, $b : y) not R(x == $b)", "insert(new R($b, $a));"),
    ("when A($a : x, $m : y) B(x == $m, $b : y) A(x == $b, y < $a)", ""),
    ("no-loop when A($a : x) $f : B(x == $a, $b : y)", "modify($f) { setY($a % 3) }"),
    ("when A($a : x) $f : R(x == $a, y > $a, $b : y)", "modify($f) { setY($a) }"),
    ("when B($a : x) accumulate(R(x == $a, $y : y); $b : sum($y), $m : min($y); $m != 3)", ""),
    ("when B($a : x, $b : y) forall(A(x == $a, $y : y) R(x == $y, y != $b))", ""),
    ("when B($a : x, $b : y) A(x <= $a, y > $a, x > $b)", ""),
    ("when B($a : x, $b : y)", "insertLogical(new L($a));"),
    ("when L($a : x) A(x == $a, y > $a, $b : y)", "insertLogical(new L($b));"),
];

fn rules(random: &mut fastrand::Rng) -> String {
    let rule = |number| {
        let (conditions, action) = RULES[random.usize(..RULES.len()).min(random.usize(..RULES.len() + 4))];
        // An action that only supports facts is matched in a way of its own.
        let is_traced = !action.contains("Logical") || random.bool();
        let trace = if is_traced { format!("insert(new T({number}, $a, $b));") } else { String::new() };
        format!("rule r{number} {conditions} then {trace} {action} end\n")
    };
    [TYPES.to_owned()].into_iter().chain((0..5).map(rule)).collect()
}

fn script(random: &mut fastrand::Rng) -> Vec<Command> {
    let (range, mut facts) = (random.i32(5..40), 0);
    let command = |step| match if step < 40 { 0 } else { random.u8(..10) } {
        0..3 => {
            facts += 1;
            let fact = Record::new(["A", "A", "B", "R"][random.usize(..4)]);
            Command::Insert(fact.with("x", random.i32(0..range)).with("y", random.i32(0..range)))
        }
        3..6 => Command::Modify(random.usize(..facts), ["x", "y"][random.usize(..2)], random.i32(0..range).into()),
        6..8 => Command::Delete(random.usize(..facts)),
        _ => Command::Fire([2, 15, 150][random.usize(..3)]),
    };
    (0..90).map(command).collect()
}

fn compare(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (text, earlier, script) = (rules(&mut random), script(&mut random), script(&mut random));
    let mut sources = Sources::default();
    sources.add(Source::new("generated.drl", text.as_str()));
    let program = model::check(&sources, &model::Bindings::default()).0.expect("the rules are well formed");
    let log = |tuning, earlier: &[Command]| {
        let network = Network::new(sources.clone(), program.clone(), tuning).expect("the rules are small");
        play(&mut Real::used(&Arc::new(network), earlier), &script)
    };
    let expected = log(Tuning { direct: false, deeds: false, ..Tuning::default() }, &[]);
    let strained =
        Tuning { gate_from: 2, order_from: 8, patience: random.u32(2..9), rare_collection: false, ..Tuning::default() };
    let mustered = Tuning { roster_from: 0, small_session: random.u32(..400), gate_from: 2, ..Tuning::default() };
    for (tuning, earlier) in [(Tuning::default(), &[][..]), (strained, &[]), (mustered, &earlier[..50])] {
        assert!(log(tuning, earlier) == expected, "seed {seed}, {tuning:?}\n{text}");
    }
}

#[test]
fn direct_plans_agree_with_nodes() {
    (0..60).for_each(compare);
}

#[test]
#[ignore = "takes half a minute"]
fn direct_plans_agree_with_nodes_at_length() {
    (1000..1400).for_each(compare);
}

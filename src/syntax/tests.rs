use std::rc::Rc;

use super::ast::{Condition, ConditionKind, Expr, ExprKind, Item, Statement, StatementKind};
use super::{Reader, Tokens};
use crate::diag::{Source, Sources};

type Rule<'s> = (Rc<[Condition<'s>]>, Rc<[Statement<'s>]>);

/// Hands the rules and the messages of a text to `look`.
fn read<T>(text: &str, look: impl FnOnce(&Sources, &[Rule<'_>], Vec<String>) -> T) -> T {
    let mut sources = Sources::default();
    let id = sources.add(Source::new("t", text));
    let mut diagnostics = Vec::new();
    let tokens = Tokens::of(id, &sources[id], &mut diagnostics);
    let (mut reader, mut rules) = (Reader::new(&tokens), Vec::new());
    for item in reader.items(&mut diagnostics) {
        if let Item::Rule(rule) = item {
            rules.push((reader.conditions(&rule, &mut diagnostics), reader.action(&rule, &mut diagnostics).statements));
        }
    }
    look(&sources, &rules, diagnostics.iter().map(|diagnostic| diagnostic.to_line(&sources)).collect())
}

fn messages(text: &str) -> Vec<String> {
    read(text, |_, _, messages| messages)
}

/// The expression with square brackets around each chain, cast and binding.
fn grouping(sources: &Sources, expr: &Expr<'_>) -> String {
    match &expr.kind {
        ExprKind::Chain(first, links) => {
            let rest = links
                .iter()
                .map(|link| format!(" {} {}", sources.text(link.operator_span), grouping(sources, &link.operand)));
            format!("[{}{}]", grouping(sources, first), rest.collect::<String>())
        }
        ExprKind::Cast(ty, operand) => format!("[{} as {}]", grouping(sources, operand), ty.name.text),
        ExprKind::Bound(binding, value) => format!("[{} is {}]", binding.name.text, grouping(sources, value)),
        ExprKind::Elided => "_".into(),
        _ => sources.text(expr.span).into(),
    }
}

fn constraint(text: &str) -> String {
    read(&format!("rule r when T({text}) then end"), |sources, rules, messages| {
        assert_eq!(messages, [""; 0]);
        let [(conditions, _)] = rules else { panic!("{rules:?}") };
        let ConditionKind::Pattern(pattern) = &conditions[0].kind else { panic!("{conditions:?}") };
        grouping(sources, &pattern.constraints[0])
    })
}

#[test]
fn operators_group_as_in_java() {
    assert_eq!(constraint("a || b && c == 1 + 2 * 3 - 4 || d"), "[a || [b && [c == [1 + [2 * 3] - 4]]] || d]");
    assert_eq!(constraint("a < b == c > d >>> 1"), "[[a < b] == [c > [d >>> 1]]]");
}

#[test]
fn a_bracketed_name_is_a_cast_only_before_an_operand() {
    assert_eq!(constraint("(w) - 1 > (long) -w"), "[[w - 1] > [-w as long]]");
    assert_eq!(constraint("(tags) contains (String) x"), "[tags contains [x as String]]");
}

#[test]
fn constraints_have_their_own_forms() {
    assert_eq!(constraint("w > 2 && < 8"), "[[w > 2] && [_ < 8]]");
    assert_eq!(constraint("w (< 2 || not in (5))"), "[w  [[_ < 2] || [_ not in (5)]]]");
    assert_eq!(constraint("ripe && $w : w + 1 > 3"), "[ripe && [[$w is [w + 1]] > 3]]");
    assert_eq!(constraint("no-loop > 0 && contains contains end"), "[[[no - loop] > 0] && [contains contains end]]");
}

#[test]
fn an_unreadable_action_costs_only_itself() {
    let text = "rule a when A() then f(; end\nrule b when B() then int end = m.end(); end";
    read(text, |_, rules, messages| {
        assert_eq!(messages, ["t:1:23: error: this `(` is never closed (add the missing `)`)"]);
        let [(conditions, first), (_, second)] = rules else { panic!("{rules:?}") };
        assert!(matches!(conditions[0].kind, ConditionKind::Pattern(_)));
        assert!(matches!(first[0].kind, StatementKind::Error));
        assert!(matches!(second[0].kind, StatementKind::Local(..)));
    });
}

#[test]
fn each_constraint_and_statement_is_reported_apart() {
    assert_eq!(messages("rule a when A(x > , y == 1, z ==) then f(1 +); g(); int = ; end").len(), 4);
}

#[test]
fn only_mvel_ends_statements_at_line_ends() {
    let rule = |dialect| format!("rule a dialect \"{dialect}\" when then\n a.b = 1\n T c = new T()\n f(c)\n end");
    assert_eq!(messages(&rule("mvel")), [""; 0]);
    assert!(messages(&rule("java"))[0].contains("expected `;`"));
}

#[test]
fn forms_seen_in_real_files_are_read() {
    let text = "package calendars\nrule a @note(it's free) when forall(A(), B()) then f(\"two\nlines\"); end";
    assert_eq!(messages(text), [""; 0]);
}

#[test]
fn a_group_may_follow_a_from_expression() {
    assert_eq!(messages("rule a when A() from $b.rules (B() or C()) D() from f ($b) then end"), [""; 0]);
}

#[test]
fn deep_input_is_refused_once() {
    for (open, close) in [("(", ")"), ("!", ""), ("a = ", ""), ("", ".b"), ("if (a) ", ""), ("a ? b : ", "")] {
        let found = messages(&format!("rule r then {}x{}; end", open.repeat(5_000), close.repeat(5_000)));
        assert!(matches!(&found[..], [only] if only.contains("nested more than")), "{open}: {found:?}");
    }
    assert!(messages(&format!("rule r when {}A() then end", "not ".repeat(5_000)))[0].contains("nested more than"));
}

/// Fills each `N` with a name, each `L` with a literal and each `_` with a gap, which may be empty. Half of the results
/// differ in little but their literals.
fn filled(form: &str, rng: &mut fastrand::Rng) -> String {
    let is_row = rng.bool();
    let fill = |letter: char| {
        let choices: &[&str] = match letter {
            'N' => &["a", "$total", "größe", "p.q"],
            'L' => &["1", "250.5", "\"\"", "\"näme\""],
            '_' => &["", " ", " ", " ", " ", " ", " ", " ", "\n  ", " /* c */ "],
            _ => return letter.to_string(),
        };
        choices[if is_row && letter != 'L' && rng.u8(..16) > 0 { 1 } else { rng.usize(..choices.len()) }].to_string()
    };
    form.chars().map(fill).collect()
}

#[test]
fn a_tree_that_is_used_again_is_the_one_that_parsing_gives() {
    const CONDITIONS: [&str; 8] = [
        "T(N matches L, (N) L > -L) U(x not in (L)_)",
        "$t :_T(N >_L, $v : N_)",
        "T(N in (L,_2) ||_!x_) or not U(_)",
        "T(x >_L && <_1) eval(f(_N)[L])",
        "exists T(N;_(long) -x * 2 + 1 == null ? true : L)",
        "T(N == L) @watch(N)",
        "T(N == L) from N_",
        "T(N == , L)",
    ];
    const ACTIONS: [&str; 5] = [
        "x = L_\n y.z = (int) L",
        "insert(new T(N,_L));_",
        "modify($t) {_setX(L) } x.y_= N++;",
        "List<T> x = f(_), y; if (N) {_} else g(L);",
        "List<?> x = N_;",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut rule = |_| {
        let (when, then) = (CONDITIONS[rng.usize(..CONDITIONS.len())], ACTIONS[rng.usize(..ACTIONS.len())]);
        let dialect = if rng.bool() { "dialect \"mvel\"" } else { "" };
        format!("rule r {dialect} when {} then {} end\n", filled(when, &mut rng), filled(then, &mut rng))
    };
    let mut sources = Sources::default();
    let id = sources.add(Source::new("t", (0..500).map(&mut rule).collect::<String>()));
    let tokens = Tokens::of(id, &sources[id], &mut Vec::new());
    let (mut reader, mut reused) = (Reader::new(&tokens), 0);
    for item in reader.items(&mut Vec::new()) {
        let Item::Rule(rule) = item else { panic!("{item:?}") };
        let [ours, fresh] = [&mut reader, &mut Reader::new(&tokens)].map(|reader| {
            let mut mistakes = Vec::new();
            let (conditions, action) = (reader.conditions(&rule, &mut mistakes), reader.action(&rule, &mut mistakes));
            format!("{conditions:?} {action:?} {mistakes:?}")
        });
        assert_eq!(ours, fresh);
        reused += usize::from(Rc::strong_count(&reader.conditions(&rule, &mut Vec::new())) > 1);
    }
    assert!(reused > 200, "only {reused} trees were kept");
}

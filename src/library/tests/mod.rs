mod chains;

use std::collections::HashSet;
use std::sync::Arc;

use super::*;
use crate::value::{Class, Limit, Primitive, Schema, new_list};

/// Each row is a Java snippet, a tab, and what Java 17 made of it.
#[test]
fn agrees_with_java() {
    let table = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/tests/java.tsv")).unwrap();
    let rows = table.lines().map(|row| row.split_once('\t').expect("two columns"));
    let wrong: Vec<_> = rows
        .filter_map(|(source, expected)| {
            let outcome = chains::run(source);
            let found = outcome.as_ref().map_or("throws".into(), |text| text.replace('\n', "\\n"));
            (found != expected).then(|| format!("{source}\n    Java: {expected}\n    ours: {outcome:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{} rows differ:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn every_signature_is_unique_and_can_be_looked_up() {
    let (schema, mut seen) = (Schema::default(), HashSet::new());
    for member in catalogue::all_members() {
        assert!(seen.insert(member.signature), "{} is there twice", member.signature);
        let owner = match catalogue::owner(member) {
            "Array" => Type::Array(Arc::new(Type::INT)),
            name => class(name).expect(member.signature),
        };
        let callee =
            if member.has_receiver { Callee::Method(&owner, member.name) } else { Callee::Static(&owner, member.name) };
        let is_known = !matches!(resolve(&schema, callee, &[], None), Err(Unresolved::Unknown));
        assert!(is_known || constant(&schema, &owner, member.name).is_some(), "{}", member.signature);
    }
}

#[test]
fn huge_results_are_refused_before_they_are_made() {
    for source in [
        r#""abc".repeat(2000000000)"#,
        r#"var a = "a".repeat(100000); a.replace("a", a)"#,
        r#"var a = "a".repeat(100000); a.replaceAll("a", a)"#,
        r#"String.format("%2000000000d", 1)"#,
        r#"String.format("%.2000000000f", 1.0)"#,
        r#"new StringBuilder().setLength(2000000000)"#,
        "Collections.nCopies(2000000000, 1)",
        "IntStream.range(0, 2000000000)",
        "BigDecimal.TEN.pow(999999999)",
        "BigDecimal.ONE.setScale(2000000000)",
        "BigDecimal.ONE.divide(BigDecimal.TEN, new MathContext(2000000000))",
        "Collections.nCopies(1000, Collections.nCopies(1000, Collections.nCopies(1000, 1)))",
    ] {
        assert_eq!(chains::run(source).unwrap_err().reached(), Some(Limit::Memory), "{source}");
    }
}

#[test]
fn faults_speak_plainly() {
    for (source, message) in [
        ("List.of(1).get(3)", "index 3 is out of bounds for length 1"),
        (r#"Integer.parseInt("1.5")"#, r#""1.5" is not a valid int"#),
        (r#"Month.valueOf("JUNNE")"#, r#"Month has no constant "JUNNE"; did you mean `JUNE`?"#),
        ("LocalDate.of(2026, 2, 29)", "29 is not a valid day of that month, which runs from 1 to 28"),
        ("List.of(1, 2).subList(0, 1).clear()", "the collection cannot be changed: copy it into a new one"),
        (r#""😀".substring(1)"#, "the range from 1 to 2 would split a character in two"),
        (r#""aa".matches("a++")"#, "bad regular expression: possessive quantifiers are not supported"),
    ] {
        assert_eq!(chains::run(source).unwrap_err().message(), message);
    }
}

#[test]
fn patterns_that_need_backtracking_or_are_malformed_are_refused() {
    for pattern in [r"(a)\1", "a(?=b)", "a)(b", "[a", "a\\", "(a{1000}){1000}"] {
        assert!(check_pattern(pattern).is_err(), "{pattern}");
    }
    assert_eq!(check_pattern(r"[A-Z]{2}-\d+"), Ok(()));
}

#[test]
fn types_relate_as_in_java() {
    let schema = Schema::default();
    let [byte, char, float] = [Primitive::Byte, Primitive::Char, Primitive::Float].map(Type::Primitive);
    let list = |class, item: Type| Type::generic(class, [item.boxed()]);
    let number = class("java.lang.Number").unwrap();
    for (from, to, assigns, casts) in [
        (&Type::INT, &Type::DOUBLE, true, true),
        (&Type::DOUBLE, &Type::INT, false, true),
        (&byte, &char, false, true),
        (&Type::INT, &number, true, true),
        (&Type::INT, &Type::LONG.boxed(), false, false),
        (&Type::OBJECT, &Type::INT, false, true),
        (&Type::BOOLEAN, &Type::INT, false, false),
        (&Type::Null, &Type::INT, false, false),
        (&Type::String, &number, false, false),
        (&list(Class::ArrayList, Type::INT), &list(Class::Collection, Type::INT), true, true),
        (&list(Class::List, Type::INT), &list(Class::List, Type::String), false, true),
    ] {
        assert_eq!(
            (assignable(&schema, from, to), castable(&schema, from, to)),
            (assigns, casts),
            "{from:?} to {to:?}"
        );
    }
    assert_eq!(promote(&byte, &char), Some(Type::INT));
    assert_eq!(promote(&Type::LONG, &float), Some(float));
    assert_eq!(common_type(&schema, &Type::Null, &Type::INT), Type::INT.boxed());
    let (set, deque) = (list(Class::TreeSet, Type::String), list(Class::ArrayDeque, Type::String));
    assert_eq!(common_type(&schema, &set, &deque).display(&schema), "Collection<String>");
    assert_eq!(class("java.awt.List"), None);
}

/// A context for builtins that need only a heap.
struct Bare(Heap);

impl Context for Bare {
    fn heap(&mut self) -> &mut Heap {
        &mut self.0
    }

    fn print(&mut self, _: &str) {
        unreachable!()
    }

    fn apply(&mut self, _: Value, _: &[Value]) -> Result<Value, Fault> {
        unreachable!()
    }

    fn burn(&mut self, _: u64) -> Result<(), Fault> {
        Ok(())
    }
}

#[test]
fn word_operators_follow_drools_on_null() {
    use WordOperator::*;
    let mut heap = Heap::new(Arc::default(), Arc::default());
    let [robert, rupert, rob] = ["Robert", "Rupert", "Rob"].map(|text| heap.string(text));
    let list = new_list(&mut heap, vec![rob]);
    let mut context = Bare(heap);
    for (operator, left, right, expected) in [
        (Matches, robert, robert, Some(true)),
        (Matches, robert, rob, Some(false)),
        (Matches, Value::Null, rob, Some(false)),
        (Contains, robert, rob, Some(true)),
        (Contains, list, robert, Some(false)),
        (Contains, Value::Null, rob, Some(false)),
        (Contains, Value::Int(1), rob, None),
        (MemberOf, rob, list, Some(true)),
        (MemberOf, rob, Value::Null, Some(false)),
        (SoundsLike, robert, rupert, Some(true)),
        (SoundsLike, robert, rob, Some(false)),
        (SoundsLike, Value::Null, Value::Null, Some(false)),
        (StartsWith, robert, rob, Some(true)),
        (EndsWith, Value::Null, rob, None),
        (Length, rob, Value::Long(3), Some(true)),
    ] {
        let found = (operator.overload().builtin.code)(&mut context, &[left, right]);
        assert_eq!(found.ok(), expected.map(Value::Bool), "{operator:?} {left:?} {right:?}");
    }
}

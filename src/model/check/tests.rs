//! The shapes that later stages rely on. Messages are pinned by the snapshots in `tests/diagnostics`.

use crate::diag::{Source, Sources};
use crate::model::{Bindings, Changed, Condition, Constraint, Expr, ExprKind, Literal, Program, Statement};
use crate::value::{FieldId, Type};

const TYPES: &str = "
    declare enum Size SMALL(1), LARGE(9); kilos : int end
    declare Home city : String end
    declare Flat extends Home floor : int end
    declare P age : int level : Integer price : BigDecimal home : Home tags : List size : Size end
";

fn program(text: &str) -> Program {
    let mut sources = Sources::default();
    sources.add(Source::new("t", format!("{TYPES}{text}")));
    let (program, diagnostics) = super::check(&sources, &Bindings::default());
    let messages: Vec<_> = diagnostics.iter().take(3).map(|diagnostic| diagnostic.to_line(&sources)).collect();
    program.unwrap_or_else(|| panic!("{messages:#?}"))
}

/// The tree in one line: a node's name, and its operands in brackets.
fn shape(program: &Program, expr: &Expr) -> String {
    let mut operands = Vec::new();
    expr.operands(&mut |operand| operands.push(shape(program, operand)));
    let name = match &expr.kind {
        ExprKind::Literal(Literal::Double(bits)) => return format!("{:?}", f64::from_bits(*bits)),
        ExprKind::Literal(Literal::Decimal(decimal, _)) => return format!("{decimal}B"),
        ExprKind::Literal(literal) => return format!("{literal:?}"),
        ExprKind::Var(variable) => return format!("v{}", variable.0),
        ExprKind::Field(record, field) => match record.ty {
            Type::Record(id) => return format!("{}.{}", operands[0], program.schema[id][*field].name),
            _ => panic!("only a record has fields"),
        },
        ExprKind::Convert(_) | ExprKind::Cast(_) => expr.ty.display(&program.schema),
        ExprKind::Compare(comparison, ..) => format!("{comparison:?}"),
        other => format!("{other:?}").split('(').next().unwrap_or_default().into(),
    };
    format!("{name}({})", operands.join(", "))
}

fn constraints(text: &str) -> String {
    let program = program(&format!("rule r when P({text}) then end"));
    let Condition::And(conditions) = &program.rules[0].condition else { panic!("a rule is a conjunction") };
    let [Condition::Pattern(pattern)] = &conditions[..] else { panic!("{conditions:?}") };
    let spell = |constraint: &Constraint| match constraint {
        Constraint::Test(test) => shape(&program, test),
        Constraint::Field(test) => shape(&program, test.expr()),
        Constraint::Unify { test, .. } => shape(&program, test),
        Constraint::Bind(variable, value) => format!("v{} = {}", variable.0, shape(&program, value)),
    };
    pattern.constraints.iter().map(spell).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_field_meets_a_literal_of_its_own_type() {
    assert_eq!(constraints("age > -1, 2 * 5 <= age"), "Gt(v0.age, Int(-1)); Ge(v0.age, Int(10))");
    assert_eq!(constraints("age == \"10\""), "Eq(v0.age, Int(10))");
    assert_eq!(constraints("age < Integer.MAX_VALUE"), "Lt(v0.age, Int(2147483647))");
    assert_eq!(constraints("price > 0.1, price < new BigDecimal(\"2\")"), "Gt(v0.price, 0.1B); Lt(v0.price, 2B)");
    assert_eq!(constraints("age < 1.5, level < 1.5"), "Lt(double(v0.age), 1.5); Lt(Double(v0.level), 1.5)");
}

#[test]
fn sugar_is_gone() {
    assert_eq!(constraints("age not in (1, 2)"), "Not(Any(Eq(v0.age, Int(1)), Eq(v0.age, Int(2))))");
    assert_eq!(constraints("$a : getAge() > 1 && < 5"), "v1 = v0.age; All(Gt(v1, Int(1)), Lt(v1, Int(5)))");
    assert_eq!(constraints("3, $l;"), "Eq(v0.age, Int(3)); v1 = v0.level");
    assert_eq!(constraints("size.kilos > Size.SMALL.kilos"), "Gt(Select(v0.size, Int(1), Int(9)), Int(1))");
}

#[test]
fn a_guard_covers_only_its_own_comparison() {
    assert_eq!(
        constraints("home!.city != null || age == 1"),
        "Any(All(Ne(v0.home, Null), Ne(v0.home.city, Null)), Eq(v0.age, Int(1)))"
    );
    assert_eq!(
        constraints("home!.city < \"b\" || == null"),
        "Any(All(Ne(v0.home, Null), Lt(v0.home.city, String(\"b\"))), All(Ne(v0.home, Null), Eq(v0.home.city, Null)))"
    );
    assert_eq!(constraints("$f : home#Flat.floor"), "v1 = Flat(v0.home).floor; InstanceOf(v0.home)");
}

#[test]
fn changes_are_read_from_the_action_as_drools_reads_them() {
    let changed = |action: &str| {
        let program = program(&format!("rule r when $p : P() then {action} end"));
        let modify = |statement: &Statement| match statement {
            Statement::Modify { changed, .. } => Some(changed.clone()),
            _ => None,
        };
        program.rules[0].action.iter().find_map(modify)
    };
    let fields = |places: &[u32]| Some(Changed::Fields(places.iter().copied().map(FieldId).collect()));
    assert_eq!(changed("$p.setLevel($p.getAge()); update($p); $p.setAge(1);"), fields(&[1]));
    assert_eq!(changed("modify($p) { setLevel(1) } $p.setAge(1);"), fields(&[0, 1]));
    assert_eq!(changed("$p.getTags().add(1); $p.getHome().setCity(null); update($p);"), fields(&[3, 4]));
    assert_eq!(changed("$p.getTags().size(); P q = $p; q.setAge(1); update($p);"), Some(Changed::Everything));
    assert_eq!(changed("modify($p) { }"), None);
}

#[test]
fn branches_share_a_name_at_the_type_that_covers_both() {
    let program = program("query q ($h : Flat($f : floor) or $h : Home()) end");
    let query = &program.queries[0];
    let [column] = query.columns[..] else { panic!("{:?}", query.columns) };
    assert_eq!(query.variables[column.index()].ty.display(&program.schema), "Home");
}

#[test]
fn a_lambda_takes_what_it_captures_before_its_parameters() {
    let program = program("rule r when P(tags != null, $a : age, $t : tags) then $t.removeIf(x -> x.equals($a)); end");
    let [lambda] = &program.functions[..] else { panic!("{:?}", program.functions) };
    let [Statement::Return(Some(result))] = &lambda.body[..] else { panic!("{:?}", lambda.body) };
    assert_eq!((lambda.parameters, shape(&program, result).as_str()), (2, "Library(v1, v0)"));
}

#[test]
fn long_chains_make_shallow_trees() {
    fn depth(expr: &Expr) -> usize {
        let mut deepest = 0;
        expr.operands(&mut |operand| deepest = deepest.max(depth(operand)));
        deepest + 1
    }
    for term in [" + $a", " * 1.5 - $a", " + \"x\"", " > 0 || $a"] {
        let end = if term.contains('|') { " > 0" } else { "" };
        let program = program(&format!("rule r when P($a : age) then var x = $a{}{end}; end", term.repeat(3_000)));
        let [Statement::Expr(assignment)] = &program.rules[0].action[..] else { panic!("one statement") };
        assert!(depth(assignment) < 40, "{term}");
    }
}

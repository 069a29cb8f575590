//! Rules that Java would refuse, and Java that is broken or odd.

use verete::java::Classes;
use verete::{Record, RuleBase, Source};

use crate::{assert_says, built, classes_in, folder, printed, printing, read, refusal, rules, value};

const SHOP: &str = "package shop; public class Item {
    private int stock, secret; private Item() {}
    public int getStock() { return stock; } private int hidden() { return 1; } }";

#[test]
fn rules_see_only_what_java_lets_them() {
    for (rule, message) in [
        ("when Item(stok > 1) then", "`Item` has no field `stok` (did you mean `stock`?)"),
        ("when Item(secret > 1) then", "`Item.secret` is not public, and has no getter"),
        ("when $i : Item() then $i.setStock(1);", "`Item` has no method `setStock`"),
        ("when $i : Item() then $i.hidden();", "`Item` has no method `hidden`"),
        ("when then insert(new Item());", "`Item` has no constructor that rules can call"),
    ] {
        assert_says(refusal(rules(SHOP, &format!("package shop; rule r {rule} end"))), message);
    }
    assert_says(refusal(rules(SHOP, "rule r when Item() then end")), "add `import shop.Item`");
}

#[test]
fn a_declare_of_a_class_only_annotates_it() {
    let drl =
        "import shop.*; declare Item @classReactive end rule r when Item(stock == 0) then System.out.print(1); end";
    let mut session = built(rules(SHOP, drl)).session();
    session.insert(&Record::new("Item")).unwrap();
    assert_eq!(printed(session), "1");
    assert_says(
        refusal(rules(SHOP, "package shop; declare Item size : int end")),
        "the class `Item` has no field `size`",
    );
}

#[test]
fn a_fact_goes_by_the_name_that_the_rules_use() {
    let drl = "import staff.Dog; rule r when Dog(friend.name == \"Rex\") then System.out.print(1); end";
    let mut session = built(RuleBase::builder().java(&classes_in("cases/inheritance")).source("r.drl", drl)).session();
    session.insert(&Record::new("Dog").with("friend", Record::new("zoo.Dog").with("name", "Rex"))).unwrap();
    assert_eq!(printed(session), "1");
}

#[test]
fn an_interface_that_nothing_implements_can_be_a_fact() {
    let java = "interface Part { String getId(); } interface Wheel extends Part { boolean isRound(); }";
    let mut session =
        built(rules(java, "rule r when Wheel(round, $id : id) Part() then System.out.print($id); end")).session();
    session.insert(&Record::new("Wheel").with("id", "w").with("round", true)).unwrap();
    assert_eq!(printed(session), "w");
}

#[test]
fn an_interface_that_cuts_across_inheritance_is_refused_only_by_name() {
    let java = "interface Tagged { int MOST = 3; } class Base {} class A extends Base implements Tagged {}
        class B implements Tagged { Tagged other; }";
    assert_eq!(value(java, "Tagged.MOST + B.MOST"), "6");
    assert_says(refusal(rules(java, "rule r when Tagged() then end")), "the interface `Tagged` cuts across");
}

#[test]
fn broken_java_matters_only_where_it_is_used() {
    let java = "class Fine { int one() { return 1; } int broken() { return 1 +; } } class Bad { int int x; }";
    assert_eq!(value(java, "new Fine().one()"), "1");
    assert_says(refusal(rules(java, &printing("new Fine().broken()"))), "`Fine.broken()` needs binding");
    assert_says(refusal(rules(java, "rule r when Bad() then end")), "the source of `Bad` cannot be read");
    assert_says(refusal(rules("}{ nonsense", "rule r when Model() then end")), "the source of `Model` cannot be read");
}

#[test]
fn a_text_block_does_not_make_other_code_vanish() {
    let java = "class T { String a() { return \"\"\"\n  x/* \"\"\"; } static void b() { System.out.print(1); } /* */ }";
    match rules(java, "rule r when then T.b(); end").build() {
        Ok(rules) => assert_eq!(printed(rules.session()), "1"),
        Err(error) => assert_says(error, "`T.b()` needs binding"),
    }
}

#[test]
fn the_first_of_two_classes_of_one_name_is_used_with_a_warning() {
    let version = |name, number| Source::new(name, format!("class V {{ static final int N = {number}; }}"));
    let classes = Classes::read([version("new/V.java", 2), version("old/V.java", 1)]);
    let rules = built(RuleBase::builder().java(&classes).source("r.drl", printing("V.N")));
    assert_says(&rules.warnings()[0].message, "also defined in new/V.java, which is used instead");
    assert_eq!(printed(rules.session()), "2");
}

#[test]
fn circles_and_great_depth_are_harmless() {
    let nested = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(3000), close.repeat(3000));
    let line: String = (1..200).map(|place| format!("class L{place} extends L{} {{}}", place - 1)).collect();
    let java = format!(
        "class A extends B {{ static final int X = Y, Y = X; }} class B extends A {{}} {line}
         interface I extends J {{}} interface J extends I {{}} class C implements I {{ {} deep; }} {}
         class E {{ int n; public boolean equals(Object o) {{ return {}; }} static int f() {{ return {}; }} }}",
        nested("List<", "C", ">"),
        nested("class N {", "", "}"),
        nested("!", "true", ""),
        nested("-(", "1", ")"),
    );
    assert_eq!(value(&java, "new C() instanceof I && new L199() != null && new A() != null"), "true");
    assert_says(refusal(rules(&java, &printing("E.f()"))), "`E.f()` needs binding");
    assert!(built(rules(&java, &printing("A.X"))).session().fire_all().is_err());
}

#[test]
fn no_cut_in_a_file_causes_a_panic() {
    let drl = read(&folder("cases/values/rules.drl"));
    let whole = read(&folder("cases/values/post/Parcel.java"));
    let mut random = fastrand::Rng::with_seed(7);
    let mut loads = || {
        let start = random.usize(..whole.text().len() - 30);
        let text = [&whole.text()[..start], &whole.text()[start + random.usize(..30)..]].concat();
        let classes = Classes::read([Source::new("Parcel.java", text)]);
        let types = classes.types(&[]);
        drop((types.to_drl(), types.to_rust()));
        RuleBase::builder().java(&classes).sources([drl.clone()]).unverified().build().is_ok()
    };
    let loaded = (0..60).filter(|_| loads()).count();
    assert!((1..60).contains(&loaded), "{loaded} of 60 loaded");
}

#[test]
fn a_misspelt_class_under_a_wildcard_gets_a_suggestion() {
    let builder = || rules(SHOP, "import shop.*; rule r when Itme(stock > 1) then end");
    assert_says(refusal(builder()), "did you mean `Item`?");
    assert_says(builder().check().unwrap_err(), "did you mean `Item`?");
}

//! Why a rule does not fire.

use verete::explain::Reason;
use verete::{Record, Session};

use crate::{fire, load};

const TYPES: &str = "import java.util.List;  global Integer limit;
declare Box  name : String  size : int  parts : List  inner : Box  end  declare Lid  size : int  end
query fits(int n) Lid(size == n) end\n";

/// Boxes of sizes 1, 5 and 9, and a lid of size 4.
fn session(rules: &str) -> Session {
    let mut session = load(&format!("{TYPES}{rules}")).session();
    session.set_provenance(true);
    session.set_global("limit", 8).unwrap();
    for (name, size) in [("small", 1), ("medium", 5), ("large", 9)] {
        session.insert(&Record::new("Box").with("name", name).with("size", size).with("parts", vec![size])).unwrap();
    }
    session.insert(&Record::new("Lid").with("size", 4)).unwrap();
    session
}

#[test]
fn each_kind_of_condition_is_explained() {
    let conditions = [
        "Box(size > 10)",
        "Box(name == \"medium\", size > limit)",
        "Box($size : size) Lid(size == $size)",
        "Box(inner.size > 0)",
        "Box(name matches \"x.*\" || size in (2, 3))",
        "exists Lid(size > 4)",
        "String()",
        "Lid($size : size) not Box(size > $size)",
        "forall(Box($size : size) Lid(size > $size))",
        "Lid($size : size) eval($size * 2 > 8)",
        "accumulate(Box($size : size); $sum : sum($size); $sum > 20)",
        "List(size > 3) from collect(Box())",
        "Box(size == 5, $parts : parts) Integer(this > 6) from $parts",
        "Box($size : size) fits($size;)",
        "Lid(size == 3) or Box(size == 4)",
    ];
    let explain = |condition| {
        let why_not = session(&format!("rule r when {condition} then end")).why_not("r").unwrap();
        assert!(matches!(why_not.reason, Reason::NoMatch(_)));
        format!("when {condition}\n{why_not}\n")
    };
    insta::assert_snapshot!(conditions.map(explain).join("\n"));
}

#[test]
fn a_rule_that_matches_says_what_else_holds_it_back() {
    let mut session = session(
        r#"rule off enabled false when Lid() then end
           rule elsewhere agenda-group "later" when Lid() then end
           rule winner activation-group "one" when Lid() then end
           rule loser activation-group "one" when Lid() then end"#,
    );
    assert_eq!(session.why_not("winner").unwrap().reason, Reason::Waiting);
    fire(&mut session);
    let ask = |session: &Session, rule| session.why_not(rule).map(|answer| (answer.firings, answer.reason)).unwrap();
    let spent = Reason::Spent(vec!["activation-group \"one\"".into()]);
    assert_eq!(ask(&session, "off"), (Some(0), Reason::Disabled));
    assert_eq!(ask(&session, "elsewhere"), (Some(0), Reason::OutOfFocus("later".into())));
    assert_eq!(ask(&session, "winner"), (Some(1), spent.clone()));
    assert_eq!(ask(&session, "loser"), (Some(0), spent));
    session.focus("later").unwrap();
    assert_eq!(ask(&session, "elsewhere"), (Some(0), Reason::Waiting));
    assert_eq!(session.why_not("looser").unwrap_err().to_string(), "there is no rule `looser`; did you mean `loser`?");
}

#[test]
fn asking_changes_nothing() {
    let mut session = session("rule r when not Lid(size == 7) then end");
    assert_eq!(session.fire_all().unwrap().fired, 1);
    let lid = session.insert(&Record::new("Lid").with("size", 7)).unwrap();
    assert!(matches!(session.why_not("r").unwrap().reason, Reason::NoMatch(_)));
    session.delete(lid).unwrap();
    // Had the rule seen the lid come and go, it would fire again.
    assert_eq!(session.fire_all().unwrap().fired, 0);
}

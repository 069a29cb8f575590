//! Which `equals` methods are known to compare fields, and which are not taken to.

use verete::RuleBase;

use crate::{assert_says, built, printed, rules};

/// Prints whether `P(1, "a")` is in a set of itself, of `P(2, "a")` and of `P(1, "b")`.
fn with_equals(body: &str) -> RuleBase {
    let java = format!(
        "class P {{ int n; String s; P(int n, String s) {{ this.n = n; this.s = s; }}
           int getN() {{ return n; }} String getS() {{ return s.trim(); }}
           public boolean equals(Object o) {{ {body} }} }}"
    );
    let drl = r#"rule r when then
        for (P other : new P[] { new P(1, "a"), new P(2, "a"), new P(1, "b") })
            System.out.print(Set.of(other).contains(new P(1, "a")) ? "y" : "n");
        end"#;
    built(rules(&java, drl))
}

#[test]
fn the_usual_spellings_give_their_fields() {
    let eclipse = "if (o == null) return false; if (getClass() != o.getClass()) return false; P p = (P) o;
        if (s == null) { if (p.s != null) return false; } else if (!s.equals(p.s)) return false; return true;";
    let idea = "if (!(o instanceof P)) return false; P p = (P) o; if (n != p.n) return false;
        return s != null ? s.equals(p.s) : p.s == null;";
    let apache = "P p = (P) o; return new EqualsBuilder().append(n, p.n).append(s, p.s).isEquals();";
    for (body, expected) in [
        (eclipse, "yyn"),
        (idea, "ynn"),
        (apache, "ynn"),
        ("return o instanceof P p && getN() == p.getN();", "yny"),
        ("return this == o;", "nnn"),
        ("return super.equals(o);", "nnn"),
    ] {
        let rules = with_equals(body);
        assert_eq!((printed(rules.session()).as_str(), rules.warnings()), (expected, &[][..]), "{body}");
    }
}

#[test]
fn any_other_logic_is_warned_of() {
    for test in [
        "n == p.n || s.equals(p.s)",
        "s.equalsIgnoreCase(p.s)",
        "getS().equals(p.getS())",
        "n % 2 == p.n % 2",
        "n != p.n",
        "n == n",
        "true",
    ] {
        let rules = with_equals(&format!("P p = (P) o; return {test};"));
        assert_says(&rules.warnings().first().expect(test).message, "`P.equals` does more than compare fields");
    }
}

#[test]
fn an_entity_that_is_unequal_until_it_has_an_id_is_warned_of() {
    let rules = with_equals("return s != null && s.equals(((P) o).s);");
    assert_eq!(printed(rules.session()), "yyn");
    assert_says(&rules.warnings()[0].message, "treats null apart");
}

//! The wording and the place of each message.

use verete::{RuleBase, Source};

use crate::lines;

#[test]
fn syntax() {
    insta::assert_snapshot!(lines(&[("syntax.drl", include_str!("cases/syntax.drl"))]).join("\n"));
}

#[test]
fn names() {
    insta::assert_snapshot!(lines(&[("names.drl", include_str!("cases/names.drl"))]).join("\n"));
}

#[test]
fn types() {
    insta::assert_snapshot!(lines(&[("types.drl", include_str!("cases/types.drl"))]).join("\n"));
}

#[test]
fn unsupported() {
    insta::assert_snapshot!(lines(&[("unsupported.drl", include_str!("cases/unsupported.drl"))]).join("\n"));
}

#[test]
fn a_valid_file_draws_no_comment_however_its_lines_end() {
    let text = include_str!("cases/valid.drl").replace("\r\n", "\n");
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(lines(&[("valid.drl", &text.replace('\n', line_end))]), [""; 0]);
    }
}

#[test]
fn packages_see_one_another_only_through_imports() {
    let model = ("model.drl", "package model declare Item n : int end function int twice(int n) { return 2 * n; }");
    let rule = "rule r when Item(twice(n) > 1) then end";
    let with_imports = format!("package shop import model.* import function model.Twice.twice {rule}");
    assert_eq!(lines(&[("shop.drl", &with_imports), model]), [""; 0]);
    assert_eq!(
        lines(&[("shop.drl", &format!("package shop {rule}")), model]),
        ["shop.drl:1:26: error: there is no type `Item` (add `import model.Item`) [unknown-type]"]
    );
}

#[test]
fn damaged_text_loads_with_a_warning() {
    let source = Source::from_bytes("a.drl", b"// cr\xe8me\nrule\xc2\xa0r when then end");
    let rules = RuleBase::builder().sources([source]).build().expect("neither stops the load");
    assert_eq!(rules.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), ["encoding", "odd-space"]);
}

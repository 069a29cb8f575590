//! Help with DRL.
//!
//! Declarations come from the syntax tree, which survives errors. The rule under the cursor seldom parses, so what is in
//! scope there is read from its words. Completion lists what is in scope, and a definition is looked up in that list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Completion, CompletionKind, Document, copies};
use crate::model::capitalised;
use crate::syntax::ast::{Declare, Item, Name};
use crate::syntax::{Reader, Tokens};
use crate::verify::{Options, Report};
use crate::{Diagnostic, RuleBase, SourceId, Sources, Span};

const KEYWORDS: &str = "accumulate activation-group agenda-group collect declare delete end eval exists extends forall \
    from function global import insert insertLogical lock-on-active modify no-loop not query rule salience then update when";

/// How long a chain of fields, of bindings or of parent types is followed.
const LONGEST_CHAIN: usize = 16;

/// A comment, a string, a name, or any other mark. The first two may be unfinished.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"//.*|/\*(?s:.*?)(?:\*/|\z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[\w$]+|\S"#)
        .expect("a valid pattern")
});

pub(super) fn check(sources: &Sources, options: &Options) -> (Vec<Diagnostic>, Option<Report>) {
    match RuleBase::builder().sources(copies(sources)).verify(options.clone()).check() {
        Ok(analysis) => (analysis.warnings().to_vec(), Some(analysis.report().clone())),
        Err(error) => (error.diagnostics().to_vec(), None),
    }
}

fn tokens(sources: &Sources) -> Vec<Tokens<'_>> {
    sources.iter().map(|(id, source)| Tokens::of(id, source, &mut Vec::new())).collect()
}

fn items<'s>(files: &'s [Tokens<'s>]) -> Vec<Item<'s>> {
    files.iter().flat_map(|tokens| Reader::new(tokens).items(&mut Vec::new())).collect()
}

pub(super) fn declares_types(sources: &Sources) -> bool {
    items(&tokens(sources)).iter().any(|item| matches!(item, Item::Declare(_)))
}

pub(super) fn completions(document: &Document, offset: usize) -> Vec<Completion> {
    let mut words = words(&document.text()[..offset]);
    let typed = words.pop_if(|word| word.bytes.end == offset && (word.is_name() || word.is_opaque()));
    if typed.as_ref().is_some_and(Word::is_opaque) {
        return Vec::new();
    }
    let replaces = typed.map_or(offset..offset, |word| word.bytes);
    let tokens = tokens(&document.sources);
    let items = items(&tokens);
    let complete = |Symbol { label, kind, detail, .. }| Completion { label, kind, detail, replaces: replaces.clone() };
    Scope::new(document.id, &items, words).symbols().into_iter().map(complete).collect()
}

pub(super) fn definition(document: &Document, offset: usize) -> Option<Span> {
    let mut words = words(document.text());
    let is_under_cursor = |word: &Word<'_>| (word.bytes.start..=word.bytes.end).contains(&offset);
    let at = words.iter().position(|word| is_under_cursor(word) && (word.is_name() || word.text.starts_with('"')))?;
    let name = words.drain(at..).next()?.text.trim_matches('"');
    let tokens = tokens(&document.sources);
    let items = items(&tokens);
    if words.last().is_some_and(|word| word.text == "extends") {
        let rules =
            items.iter().filter_map(|item| if let Item::Rule(rule) = item { Some(rule.header.name) } else { None });
        if let Some(parent) = rules.into_iter().find(|rule| rule.plain() == name) {
            return Some(parent.span);
        }
    }
    Scope::new(document.id, &items, words).symbols().into_iter().find(|symbol| symbol.label == name)?.span
}

struct Word<'s> {
    text: &'s str,
    bytes: Range<usize>,
}

impl Word<'_> {
    fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '$' || c == '_')
    }

    fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    fn is_opaque(&self) -> bool {
        self.is_comment() || self.text.starts_with(['"', '\''])
    }
}

fn words(text: &str) -> Vec<Word<'_>> {
    WORD.find_iter(text).map(|found| Word { text: found.as_str(), bytes: found.range() }).collect()
}

struct Symbol {
    label: String,
    kind: CompletionKind,
    /// The type of a field or a variable.
    detail: Option<String>,
    span: Option<Span>,
}

impl Symbol {
    fn new(name: Name<'_>, kind: CompletionKind, detail: Option<&str>) -> Self {
        Self { label: name.plain().into(), kind, detail: detail.map(String::from), span: Some(name.span) }
    }
}

struct Scope<'a, 's> {
    source: SourceId,
    items: &'a [Item<'s>],
    /// From the start of the present rule, query or function up to the cursor.
    words: Vec<Word<'s>>,
}

impl<'a, 's> Scope<'a, 's> {
    fn new(source: SourceId, items: &'a [Item<'s>], mut words: Vec<Word<'s>>) -> Self {
        words.retain(|word| !word.is_comment());
        let opens_item = |pair: &[Word<'_>]| {
            ["rule", "query", "function", "declare"].contains(&pair[0].text)
                && (pair[1].is_name() || pair[1].is_opaque())
        };
        words.drain(..words.windows(2).rposition(opens_item).unwrap_or(0));
        Self { source, items, words }
    }

    fn symbols(&self) -> Vec<Symbol> {
        let end = self.words.len();
        if self.text(end, 1) == "." {
            return self.type_before(end - 1, LONGEST_CHAIN).map(|ty| self.members(ty)).unwrap_or_default();
        }
        let mut symbols = self.enclosing_type(end, LONGEST_CHAIN).map(|ty| self.members(ty)).unwrap_or_default();
        let mut seen = foldhash::HashSet::default();
        for word in (0..end).rev().filter(|&at| self.is_declaration(at)).map(|at| &self.words[at]) {
            let name = Name { text: word.text, span: Span::new(self.source, word.bytes.clone()) };
            symbols.extend(seen.insert(word.text).then(|| Symbol::new(name, CompletionKind::Variable, None)));
        }
        symbols.extend(self.items.iter().filter_map(|item| match item {
            Item::Declare(declare) => Some(Symbol::new(declare.name, CompletionKind::Type, None)),
            Item::Global(ty, name) => Some(Symbol::new(*name, CompletionKind::Variable, Some(ty.name.text))),
            Item::Function(function) => Some(Symbol::new(function.name, CompletionKind::Function, None)),
            Item::Query(query) => Some(Symbol::new(query.name, CompletionKind::Function, Some("query"))),
            _ => None,
        }));
        let keyword =
            |word: &str| Symbol { label: word.into(), kind: CompletionKind::Keyword, detail: None, span: None };
        symbols.extend(KEYWORDS.split_whitespace().map(keyword));
        symbols
    }

    /// The word so many places before `end`, or nothing.
    fn text(&self, end: usize, back: usize) -> &'s str {
        end.checked_sub(back).and_then(|at| self.words.get(at)).map_or("", |word| word.text)
    }

    /// `name :` in a condition, or `Type name` before `=`, `,`, `)` or `;`.
    fn is_declaration(&self, at: usize) -> bool {
        let (previous, next) = (self.text(at, 1), self.text(at + 2, 1));
        let is_type =
            previous.starts_with(char::is_uppercase) || ["int", "long", "double", "boolean", "var"].contains(&previous);
        self.words[at].is_name()
            && ((next == ":" && !["?", ".", "case"].contains(&previous))
                || (is_type && "=,);".contains(next) && !next.is_empty()))
    }

    fn declared(&self, name: &str) -> Option<&'a Declare<'s>> {
        let simple = name.rsplit('.').next()?;
        self.items.iter().find_map(|item| match item {
            Item::Declare(declare) if declare.name.text.rsplit('.').next() == Some(simple) => Some(&**declare),
            _ => None,
        })
    }

    /// Constants, fields and their getters and setters, inherited ones too.
    fn members(&self, ty: &'a Declare<'s>) -> Vec<Symbol> {
        let lineage = std::iter::successors(Some(ty), |ty| self.declared(ty.parents.first()?.text)).take(LONGEST_CHAIN);
        let constants =
            ty.constants.iter().flatten().map(|constant| Symbol::new(constant.0, CompletionKind::Constant, None));
        let (mut members, mut accessors): (Vec<Symbol>, _) = (constants.collect(), Vec::new());
        for field in lineage.flat_map(|ty| &ty.fields) {
            let symbol = |kind| Symbol::new(field.name, kind, Some(field.ty.name.text));
            let capitalised = capitalised(field.name.text);
            let verbs = [if field.ty.name.text == "boolean" { "is" } else { "get" }, "set"];
            accessors.extend(
                verbs.map(|verb| Symbol { label: format!("{verb}{capitalised}"), ..symbol(CompletionKind::Function) }),
            );
            members.push(symbol(CompletionKind::Field));
        }
        members.into_iter().chain(accessors).collect()
    }

    fn member_type(&self, ty: &'a Declare<'s>, name: &str) -> Option<&'a Declare<'s>> {
        self.declared(&self.members(ty).into_iter().find(|member| member.label == name)?.detail?)
    }

    /// The type of the expression that ends before `end`.
    fn type_before(&self, end: usize, depth: usize) -> Option<&'a Declare<'s>> {
        let depth = depth.checked_sub(1)?;
        let end = match (self.text(end, 2), self.text(end, 1)) {
            ("(", ")") => end - 2,
            (_, "!") => end - 1,
            _ => end,
        };
        let name = self.text(end, 1);
        if self.text(end, 2) == "." {
            return self.member_type(self.type_before(end - 2, depth)?, name);
        }
        let global = || {
            self.items.iter().find_map(|item| match item {
                Item::Global(ty, global) if global.text == name => self.declared(ty.name.text),
                _ => None,
            })
        };
        match (0..end.saturating_sub(1)).rev().find(|&at| self.words[at].text == name && self.is_declaration(at)) {
            Some(at) => self
                .declared(self.text(at, 1))
                .filter(|_| self.text(at + 2, 1) != ":")
                .or_else(|| self.type_before(at + 3, depth)),
            None => {
                self.declared(name).or_else(global).or_else(|| self.member_type(self.enclosing_type(end, depth)?, name))
            }
        }
    }

    /// The type of the pattern, or of the `modify` block, that is open at `end`.
    fn enclosing_type(&self, end: usize, depth: usize) -> Option<&'a Declare<'s>> {
        let mut closed = 0;
        for at in (0..end).rev() {
            let ty = match self.words[at].text {
                "then" | "when" => return None,
                ")" | "}" => {
                    closed += 1;
                    None
                }
                "(" | "{" if closed > 0 => {
                    closed -= 1;
                    None
                }
                "(" if self.text(at, 2) != "new" => self.declared(self.text(at, 1)),
                "{" if self.text(at, 4) == "modify" => self.type_before(at - 1, depth),
                _ => None,
            };
            if ty.is_some() {
                return ty;
            }
        }
        None
    }
}

//! Cuts a file into items, and a rule into its parts.
//!
//! Extents are found from keywords, not brackets, so that they survive whatever is wrong inside.

use std::ops::Range;

use super::ast::{Header, Item, Name, Rule};
use super::builder::Part;
use super::classify::{ATTRIBUTES, Classifier};
use super::mistakes::{quoted, syntax};
use super::reader::{Classify, Reader};
use super::token::{Kind, Tokens};
use crate::diag::Diagnostic;

const KEYWORDS: [&str; 8] = ["package", "unit", "import", "global", "function", "query", "declare", "rule"];

pub(super) fn items<'s>(reader: &mut Reader<'s>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item<'s>> {
    let tokens = reader.tokens;
    let mut outline = Outline { tokens, reader, diagnostics, mvel: false, items: Vec::new() };
    let mut next = 0;
    while next < tokens.len() {
        next = outline.item(next);
    }
    outline.items
}

struct Outline<'s, 'r> {
    tokens: &'s Tokens<'s>,
    reader: &'r mut Reader<'s>,
    diagnostics: &'r mut Vec<Diagnostic>,
    /// The file's dialect so far.
    mvel: bool,
    items: Vec<Item<'s>>,
}

impl<'s> Outline<'s, '_> {
    /// Reads the item that starts here, and returns where the next one starts.
    fn item(&mut self, start: usize) -> usize {
        match self.tokens.word(start) {
            "" if matches!(self.tokens.kind(start), Kind::Semicolon | Kind::Comma) => start + 1,
            "rule" => self.closed_by_end(start, Self::rule),
            "query" => self.closed_by_end(start, Self::query),
            "declare" => self.closed_by_end(start, Self::declare),
            "function" => self.function(start),
            word if KEYWORDS.contains(&word) || self.is_attribute(start) => self.line(start),
            _ => self.unknown(start),
        }
    }

    /// An item with no terminator: `package`, `import`, `global` or an attribute.
    fn line(&mut self, start: usize) -> usize {
        let tokens = self.tokens;
        let is_import = tokens.word(start) == "import";
        // A package may be called `calendars`, and `import function` starts no function.
        let shortest = start + 1 + usize::from(!tokens.starts_line(start + 1) && !self.is_attribute(start));
        let ends = |&index: &usize| tokens.kind(index) == Kind::Semicolon || self.starts_item(index);
        let mut end = (shortest..tokens.len()).find(ends).unwrap_or(tokens.len());
        // A misspelt keyword on the next line is no part of this item.
        let is_whole = |index: usize| match tokens.word(start) {
            "import" => index > start + 2 || !matches!(tokens.word(start + 1), "function" | "static"),
            "global" => index > tokens.qualified_end(start + 1) && tokens.kind(index - 1) == Kind::Name,
            _ => true,
        };
        let on_new_line =
            |&index: &usize| tokens.starts_line(index) && !tokens.word(index).is_empty() && is_whole(index);
        end = (start + 2..end).find(on_new_line).unwrap_or(end);
        if is_import && matches!(tokens.word(start + 1), "accumulate" | "acc") {
            self.items.push(Item::Opaque("an imported accumulate function", tokens.span_of(start..end)));
            return end;
        }
        self.mvel = self.dialect(start..end).unwrap_or(self.mvel);
        let item = self.parse_item(start..end, Classifier::line);
        self.items.push(item.unwrap_or(Item::Error(self.name(end - 1))));
        end
    }

    fn unknown(&mut self, start: usize) -> usize {
        let found = self.tokens.spelling(start);
        let message = format!("expected `rule`, `declare` or another item, found {}", quoted(found));
        let error = match self.tokens.kind(start) {
            Kind::Stray => super::mistakes::stray(self.tokens.span(start), found),
            _ => syntax(self.tokens.span(start), message, "remove it, or make it a comment with `//`"),
        };
        self.diagnostics.push(error.suggesting(found, KEYWORDS));
        self.items.push(Item::Error(self.name(start + 1)));
        let resumes = |&index: &usize| self.tokens.starts_line(index) && self.starts_definition(index);
        (start + 1..self.tokens.len()).find(resumes).unwrap_or(self.tokens.len())
    }

    fn closed_by_end(&mut self, start: usize, read: fn(&mut Self, Range<usize>)) -> usize {
        let tokens = self.tokens;
        let stops = |index| match tokens.word(index) {
            "end" => self.closes_item(index),
            _ => tokens.starts_line(index) && self.starts_definition(index),
        };
        let end = tokens.find_word(start + 1..tokens.len(), ["end", "rule", "query", "declare"], stops);
        let end = end.unwrap_or(tokens.len());
        read(self, start..end);
        if tokens.word(end) == "end" {
            return end + 1;
        }
        let message = format!("this `{}` has no `end`", tokens.spelling(start));
        let error = syntax(tokens.span(start), message, "close it with `end`");
        self.diagnostics.push(error.with_related(tokens.span(end - 1), "it runs to here"));
        end
    }

    /// Drools asks only that another item follow. An `end` that ends its line after a whole statement is taken too, so
    /// that a misspelt keyword after it is blamed, and not the action before it.
    fn closes_item(&self, end: usize) -> bool {
        let tokens = self.tokens;
        let next = (end + 1..tokens.len()).find(|&index| tokens.kind(index) != Kind::Semicolon).unwrap_or(tokens.len());
        let follows_statement = tokens.kind(end - 1) == Kind::Semicolon || tokens.kind(end - 1).ends_operand();
        let ends_line = tokens.starts_line(next) && tokens.kind(next) == Kind::Name;
        next == tokens.len() || self.starts_item(next) || (ends_line && follows_statement)
    }

    fn starts_item(&self, index: usize) -> bool {
        self.starts_definition(index) || (self.is_attribute(index) && self.tokens.kind(index + 1) != Kind::Equals)
    }

    fn starts_definition(&self, index: usize) -> bool {
        let tokens = self.tokens;
        let is_named = match tokens.kind(index + 1) {
            Kind::Text => true,
            // In a constraint, `rule matches "a"` is a field and an operator.
            Kind::Name => !Classifier::is_operator(tokens.spelling(index + 1)),
            _ => false,
        };
        is_named && KEYWORDS.contains(&tokens.word(index))
    }

    fn is_attribute(&self, index: usize) -> bool {
        !self.tokens.word(index).is_empty() && ATTRIBUTES.contains(&self.tokens.hyphenated(index).1)
    }

    /// Whether these tokens choose mvel, if they choose a dialect.
    fn dialect(&self, mut range: Range<usize>) -> Option<bool> {
        let keyword = range.find(|&index| self.tokens.word(index) == "dialect")?;
        Some(self.tokens.spelling(keyword + 1).trim_matches(['"', '\'']) == "mvel")
    }

    /// Finds `when` or `then` outside brackets or, failing that, after a bracket that was left open.
    fn keyword(&self, word: &str, range: Range<usize>) -> Option<usize> {
        let tokens = self.tokens;
        let (mut depth, mut counted) = (0_usize, range.start);
        let mut is_outside = |end| {
            for kind in (std::mem::replace(&mut counted, end)..end).map(|index| tokens.kind(index)) {
                depth = (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
            }
            depth == 0
        };
        let outside = tokens.find_word(range.clone(), [word], &mut is_outside);
        outside.or_else(|| if is_outside(range.end) { None } else { tokens.find_word(range, [word], |_| true) })
    }

    fn rule(&mut self, whole: Range<usize>) {
        let tokens = self.tokens;
        let after_name = (whole.start + 2).min(whole.end);
        let then = self.keyword("then", after_name..whole.end);
        let conditions_end = then.unwrap_or(whole.end);
        let when = self.keyword("when", after_name..conditions_end);
        let header = whole.start..when.unwrap_or(conditions_end);
        let conditions = when.map_or(conditions_end, |when| when + 1)..conditions_end;
        let action = then.map_or(whole.end, |then| then + 1)..whole.end;

        let mvel = self.dialect(header.clone()).unwrap_or(self.mvel);
        let is_bare = header.len() == 2 && matches!(tokens.kind(whole.start + 1), Kind::Text);
        let parsed = if is_bare { None } else { self.reader.parse(header, Classifier::header, self.diagnostics) };
        if then.is_none() {
            let help = "write `then` between the conditions and the action, even if the action is empty";
            self.diagnostics.push(syntax(tokens.span(whole.start), "this rule has no `then`", help));
        }
        // A header that cannot be read may hold the conditions, after a misspelt `when`.
        let has_conditions = then.is_some() && (when.is_some() || is_bare || parsed.is_some());
        let header = match parsed {
            Some(Part::Header(header)) => *header,
            _ => Header::named(self.name(whole.start + 1)),
        };
        self.items.push(Item::Rule(Box::new(Rule {
            header,
            span: tokens.span_of(whole.start..whole.end + usize::from(tokens.word(whole.end) == "end")),
            condition_span: tokens.span_of(conditions.clone()),
            action_span: tokens.span_of(action.clone()),
            conditions: has_conditions.then_some(conditions),
            action,
            mvel,
        })));
    }

    fn query(&mut self, whole: Range<usize>) {
        let header_end = self.query_header_end(whole.clone());
        let item = match self.parse_item(whole.start..header_end, Classifier::signature) {
            Some(Item::Query(mut query)) => {
                query.conditions = self.reader.condition_list(header_end..whole.end, self.diagnostics);
                query.span = self.tokens.span_of(whole.start..whole.end + 1);
                Item::Query(query)
            }
            _ => Item::Error(self.name(whole.start + 1)),
        };
        self.items.push(item);
    }

    /// Brackets after a query's name hold parameters, unless they hold patterns.
    fn query_header_end(&self, whole: Range<usize>) -> usize {
        let flat_brackets_end = |open: usize| {
            let is_bracket = |&index: &usize| matches!(self.tokens.kind(index), Kind::Open | Kind::Close);
            let next = (self.tokens.kind(open) == Kind::Open).then(|| (open + 1..whole.end).find(is_bracket)).flatten();
            next.filter(|&close| self.tokens.kind(close) == Kind::Close).map_or(open, |close| close + 1)
        };
        let mut end = flat_brackets_end(whole.start + 2);
        while self.tokens.kind(end) == Kind::At {
            end = flat_brackets_end(end + 2);
        }
        end.min(whole.end)
    }

    fn declare(&mut self, whole: Range<usize>) {
        let tokens = self.tokens;
        let (after, word) = tokens.hyphenated(whole.start + 1);
        let is_modifier = after < whole.end && matches!(tokens.kind(after), Kind::Name | Kind::Text);
        let opaque = match word {
            "window" if is_modifier => Some("a named window"),
            "entry-point" if is_modifier => Some("an entry point"),
            "trait" if is_modifier => Some("a trait"),
            _ => None,
        };
        if let Some(what) = opaque {
            self.items.push(Item::Opaque(what, tokens.span_of(whole.start..after)));
        }
        let name = self.name(if opaque.is_some() || word == "enum" { after } else { whole.start + 1 });
        let item = if opaque.is_none() { self.parse_item(whole, Classifier::declare) } else { None };
        self.items.push(item.unwrap_or(Item::Error(name)));
    }

    fn function(&mut self, start: usize) -> usize {
        let tokens = self.tokens;
        let (mut depth, mut open) = (0_usize, None);
        let last = (start + 1..tokens.len()).find(|&index| match tokens.kind(index) {
            Kind::OpenBrace => {
                depth += 1;
                open.get_or_insert(index);
                false
            }
            Kind::CloseBrace => {
                depth = depth.saturating_sub(1);
                depth == 0
            }
            _ => tokens.starts_line(index + 1) && self.starts_definition(index + 1),
        });
        let end = last.map_or(tokens.len(), |last| last + 1);
        let name = (start..end).find(|&index| tokens.kind(index + 1) == Kind::Open).unwrap_or(start);
        let item = match (self.parse_item(start..open.unwrap_or(end), Classifier::signature), open) {
            (Some(Item::Function(mut function)), Some(open)) => {
                function.body = self.reader.statements(open..end, false, self.diagnostics);
                function.span = tokens.span_of(start..end);
                Item::Function(function)
            }
            (Some(_), None) => {
                self.diagnostics.push(syntax(tokens.span(name), "this function has no body", "add one in braces"));
                Item::Error(self.name(name))
            }
            _ => Item::Error(self.name(name)),
        };
        self.items.push(item);
        end
    }

    fn name(&self, index: usize) -> Name<'s> {
        let is_name = matches!(self.tokens.kind(index), Kind::Name | Kind::Text);
        Name { text: if is_name { self.tokens.spelling(index) } else { "" }, span: self.tokens.span(index) }
    }

    fn parse_item(&mut self, range: Range<usize>, classify: Classify<'s>) -> Option<Item<'s>> {
        let Part::Item(item) = self.reader.parse(range, classify, self.diagnostics)? else { return None };
        Some(*item)
    }
}

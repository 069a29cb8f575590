//! A control-flow graph in DOT. A node becomes a place, and an edge a transition named `from->to`.
//!
//! Nodes with a `tokens` attribute start marked. Without any, one token starts in the entry: the node called `entry` or
//! `start`, or the only one that no edge enters. Nodes that no edge leaves are the net's intended ends.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use logos::{Lexer, Logos};

use super::tokens::{Tokens, unquote};
use super::{Parsed, Warnings, count};
use crate::diag::{Diagnostic, SourceId, Span};
use crate::net::{ArcKind, Builder, Marking, Net, Place};

const MOST_DEPTH: usize = 64;
/// An edge between two subgraphs joins all their nodes, so a small file can ask for very many.
const MOST_EDGES: usize = 100_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+|/\*([^*]|\*+[^*/])*\*+/")]
#[logos(skip(r"(//|#)[^\n\r]*", allow_greedy = true))]
enum Token {
    #[regex(r"[A-Za-z0-9_.[^\x00-\x7f\s]]+|-[0-9.]+")]
    Word,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Quoted,
    #[token("<", html)]
    Html,
    #[token("->")]
    Arrow,
    #[token("--")]
    Line,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("=")]
    Is,
    #[token(":")]
    Colon,
    #[token("+")]
    Plus,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
}

/// Takes in everything up to the matching `>`.
fn html(lexer: &mut Lexer<'_, Token>) -> bool {
    let mut depth = 1;
    let end = lexer.remainder().bytes().position(|byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    });
    end.inspect(|end| lexer.bump(end + 1)).is_some()
}

type Attributes = HashMap<String, (String, Span)>;

struct Edge {
    from: usize,
    to: usize,
    label: Option<String>,
    span: Span,
}

struct Reader<'a> {
    tokens: Tokens<'a, Token>,
    nodes: IndexMap<String, (Place, Span)>,
    edges: Vec<Edge>,
}

pub(super) fn read(text: &str, source: SourceId, warnings: &mut Warnings) -> Parsed<Builder> {
    let mut reader = Reader { tokens: Tokens::new(text, source)?, nodes: IndexMap::new(), edges: Vec::new() };
    let is_strict = reader.keyword("strict");
    if !reader.keyword("digraph") {
        return Err(reader.tokens.unexpected("`digraph`, since a control-flow graph is directed"));
    }
    let id = if reader.tokens.peek() == Some(Token::OpenBrace) { String::new() } else { reader.id()? };
    reader.block(0)?;
    if reader.tokens.peek().is_some() {
        return Err(reader.tokens.unexpected("the end, since a file may hold one graph only"));
    }
    let mut joined = HashSet::default();
    reader.edges.retain(|edge| !is_strict || joined.insert((edge.from, edge.to)));
    reader.mark_entry(warnings);
    Ok(reader.into_net(id))
}

impl Reader<'_> {
    fn keyword(&mut self, word: &str) -> bool {
        self.tokens.text().eq_ignore_ascii_case(word) && self.tokens.eat(Token::Word)
    }

    /// The statements between braces. Gives the nodes that they mention.
    fn block(&mut self, depth: usize) -> Parsed<IndexSet<usize>> {
        if depth > MOST_DEPTH {
            let message = format!("subgraphs nest more than {MOST_DEPTH} deep");
            return Err(Diagnostic::error("too-deep", self.tokens.span(), message).into());
        }
        self.tokens.expect(Token::OpenBrace, "`{`")?;
        let mut mentioned = IndexSet::new();
        while !self.tokens.eat(Token::CloseBrace) {
            if self.keyword("graph") || self.keyword("node") || self.keyword("edge") {
                if let Some((_, span)) = self.attributes()?.get("tokens") {
                    return Err(Diagnostic::error("unsupported", *span, "`tokens` must be set on each node").into());
                }
            } else if self.tokens.peek_at(1) == Some(Token::Is) {
                self.assignment()?;
            } else if !self.tokens.eat(Token::Semicolon) {
                mentioned.extend(self.chain(depth)?);
            }
        }
        Ok(mentioned)
    }

    /// Nodes, or a chain of edges between them, and the attributes that follow.
    fn chain(&mut self, depth: usize) -> Parsed<Vec<usize>> {
        let span = self.tokens.span();
        let mut stages = vec![self.stage(depth)?];
        while self.tokens.eat(Token::Arrow) {
            stages.push(self.stage(depth)?);
        }
        let attributes = self.attributes()?;
        let label = attributes.get("label").map(|(label, _)| label.clone()).filter(|label| !label.is_empty());
        if let [nodes] = &stages[..] {
            let tokens = attributes.get("tokens").map(|(text, span)| count(text, "a marking", *span)).transpose()?;
            for &node in nodes {
                let (place, _) = &mut self.nodes[node];
                place.name = label.clone().or(place.name.take());
                place.initial = tokens.unwrap_or(place.initial);
            }
        }
        // Compilers add invisible edges to steer the layout. No control flows along them.
        let is_drawn = attributes.get("style").is_none_or(|(style, _)| !style.contains("invis"));
        for pair in stages.windows(2).filter(|_| is_drawn) {
            if self.edges.len() + pair[0].len() * pair[1].len() > MOST_EDGES {
                return Err(
                    Diagnostic::error("too-large", span, format!("the graph has over {MOST_EDGES} edges")).into()
                );
            }
            for &from in &pair[0] {
                self.edges.extend(pair[1].iter().map(|&to| Edge { from, to, label: label.clone(), span }));
            }
        }
        Ok(stages.into_iter().flatten().collect())
    }

    /// A subgraph, or a list of nodes.
    fn stage(&mut self, depth: usize) -> Parsed<IndexSet<usize>> {
        if self.keyword("subgraph") && self.tokens.peek() != Some(Token::OpenBrace) {
            self.id()?;
        }
        if self.tokens.peek() == Some(Token::OpenBrace) {
            return self.block(depth + 1);
        }
        let mut nodes = IndexSet::new();
        while nodes.is_empty() || self.tokens.eat(Token::Comma) {
            let (span, id) = (self.tokens.span(), self.id()?);
            while self.tokens.eat(Token::Colon) {
                self.id()?; // A port says only where the edge is drawn.
            }
            let entry = self.nodes.entry(id.clone());
            nodes.insert(entry.index());
            entry.or_insert((Place { id, name: None, initial: 0, capacity: None }, span));
        }
        Ok(nodes)
    }

    fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.tokens.eat(Token::OpenBracket) {
            while !self.tokens.eat(Token::CloseBracket) {
                attributes.extend([self.assignment()?]);
                let _ = self.tokens.eat(Token::Comma) || self.tokens.eat(Token::Semicolon);
            }
        }
        Ok(attributes)
    }

    fn assignment(&mut self) -> Parsed<(String, (String, Span))> {
        let name = self.id()?;
        self.tokens.expect(Token::Is, "`=`")?;
        let span = self.tokens.span();
        Ok((name, (self.id()?, span)))
    }

    fn id(&mut self) -> Parsed<String> {
        match self.tokens.peek() {
            Some(Token::Word) => Ok(self.tokens.advance().to_owned()),
            Some(Token::Html) => Ok(unquote(self.tokens.advance(), &[])),
            Some(Token::Quoted) => {
                let mut text = unquote(self.tokens.advance(), &['"']);
                while self.tokens.eat(Token::Plus) {
                    text += &unquote(self.tokens.expect(Token::Quoted, "a quoted string")?, &['"']);
                }
                Ok(text.replace("\\\r\n", "").replace("\\\n", ""))
            }
            _ => Err(self.tokens.unexpected("a name")),
        }
    }

    fn mark_entry(&mut self, warnings: &mut Warnings) {
        if self.nodes.is_empty() || self.nodes.values().any(|(place, _)| place.initial > 0) {
            return;
        }
        let is_entry = |word: &String| word.eq_ignore_ascii_case("entry") || word.eq_ignore_ascii_case("start");
        let entered: HashSet<usize> = self.edges.iter().map(|edge| edge.to).collect();
        let all = 0..self.nodes.len();
        let named = |&node: &usize| is_entry(&self.nodes[node].0.id) || self.nodes[node].0.name.iter().any(is_entry);
        let mut candidates: Vec<usize> = all.clone().filter(named).collect();
        if candidates.is_empty() {
            candidates = all.filter(|node| !entered.contains(node)).collect();
        }
        let (entry, span) = &mut self.nodes[candidates.first().copied().unwrap_or(0)];
        entry.initial = 1;
        if candidates.len() != 1 {
            let message = format!("the graph has no single entry, so the token starts in `{}`", entry.id);
            warnings.add(Diagnostic::warning("unclear-entry", *span, message).with_help("mark it with `[tokens=1]`"));
        }
    }

    fn into_net(self, id: String) -> Builder {
        let mut builder = Net::builder(id);
        let mut uses: HashMap<String, usize> = HashMap::default();
        for edge in &self.edges {
            let [from, to] = [edge.from, edge.to].map(|node| self.nodes[node].0.id.as_str());
            let id = format!("{from}->{to}");
            let id = match *uses.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => id,
                nth => format!("{id}#{nth}"),
            };
            builder.add_arc(ArcKind::Input, from, &id, 1, edge.span);
            builder.add_arc(ArcKind::Output, to, &id, 1, edge.span);
            builder.add_transition(id, edge.label.clone(), edge.span);
        }
        let left: HashSet<usize> = self.edges.iter().map(|edge| edge.from).collect();
        let exits = self.nodes.keys().enumerate().filter(|(node, _)| !left.contains(node));
        builder.ends = exits.map(|(_, id)| Marking::from_iter([(id.as_str(), 1)])).collect();
        builder.places.extend(self.nodes.into_values());
        builder
    }
}

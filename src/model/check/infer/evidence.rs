//! What uses say of values whose types are not known, and the types that follow.
//!
//! Each such value has a node, and values that are compared or assigned to each other share one. What a pass over the
//! rules observes takes effect only when it has ended, so a node means one type throughout a pass.

use std::collections::BTreeSet;
use std::ops::BitOr;

use indexmap::IndexMap;

use crate::model::Reading;
use crate::model::check::conversions::date;
use crate::value::{Primitive, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(usize);

/// A set of things that have been seen done with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Clues(u32);

impl Clues {
    pub(super) const NONE: Self = Self(0);
    pub(super) const BOOLEAN: Self = Self(1);
    pub(super) const NUMBER: Self = Self(1 << 1);
    pub(super) const LONG: Self = Self(1 << 2);
    pub(super) const FRACTION: Self = Self(1 << 3);
    pub(super) const DECIMAL: Self = Self(1 << 4);
    /// It is surely a string. A quoted literal shows less, since Drools converts it to the other operand's type.
    pub(super) const TEXT: Self = Self(1 << 5);
    pub(super) const QUOTED_WORD: Self = Self(1 << 6);
    pub(super) const QUOTED_WHOLE: Self = Self(1 << 7);
    pub(super) const QUOTED_FRACTION: Self = Self(1 << 8);
    pub(super) const QUOTED_TRUTH: Self = Self(1 << 9);
    pub(super) const QUOTED_DATE: Self = Self(1 << 10);
    pub(super) const NULL: Self = Self(1 << 11);
    pub(super) const ORDERED: Self = Self(1 << 12);
    /// It is compared for equality, or stored.
    pub(super) const EQUATED: Self = Self(1 << 13);
    /// It has elements or methods.
    pub(super) const OBJECT: Self = Self(1 << 14);
    /// It is a named constant.
    pub(super) const CONSTANT: Self = Self(1 << 15);
    /// It is one of several constants that may well be equal, such as those of two classes.
    pub(super) const LOOSE_CONSTANT: Self = Self(1 << 16);
    /// It stands for a class, and not for a value.
    pub(super) const CLASS: Self = Self(1 << 17);
    /// Its uses name several types.
    const MIXED: Self = Self(1 << 18);

    const NUMERIC: Self = Self(Self::NUMBER.0 | Self::LONG.0 | Self::FRACTION.0 | Self::DECIMAL.0);
    const QUOTED_NUMBER: Self = Self(Self::QUOTED_WHOLE.0 | Self::QUOTED_FRACTION.0);
    const QUOTED: Self = Self(Self::QUOTED_WORD.0 | Self::QUOTED_NUMBER.0 | Self::QUOTED_TRUTH.0 | Self::QUOTED_DATE.0);

    fn any(self, clues: Self) -> bool {
        self.0 & clues.0 != 0
    }
}

impl BitOr for Clues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Observation {
    Clues(Clues),
    /// It meets a string literal.
    Quoted(String),
    /// It meets a value of a declared type, or of one from the library.
    Known(Type),
    /// It meets an instance of an inferred class.
    Instance(Node),
    /// It meets another unknown value.
    Like(Node),
    /// It is a constant of the class with this name.
    ConstantOf(String),
}

/// What a node is taken for.
pub(super) enum Conclusion {
    Type(Type),
    /// A record, whose fields are those that the rules use.
    Record,
}

#[derive(Debug, Default)]
struct Entry {
    /// What messages call it.
    label: String,
    joined: Option<Node>,
    clues: Clues,
    known: Option<Type>,
    class: Option<Node>,
    constants_of: Option<String>,
    /// The quoted numbers and dates that it meets.
    convertible: BTreeSet<String>,
    members: IndexMap<String, Node>,
}

#[derive(Debug, Default)]
pub(super) struct Evidence {
    entries: Vec<Entry>,
    named: IndexMap<String, Node>,
    pending: Vec<(Node, Observation)>,
}

impl Evidence {
    fn add(&mut self, label: String, clues: Clues) -> Node {
        self.entries.push(Entry { label, clues, ..Entry::default() });
        Node(self.entries.len() - 1)
    }

    /// The node that stands for all that have been joined with this one.
    pub(super) fn root(&self, mut node: Node) -> Node {
        while let Some(next) = self.entries[node.0].joined {
            node = next;
        }
        node
    }

    fn entry(&self, node: Node) -> &Entry {
        &self.entries[self.root(node).0]
    }

    pub(super) fn label(&self, node: Node) -> &str {
        &self.entry(node).label
    }

    pub(super) fn is_class(&self, node: Node) -> bool {
        self.entry(node).clues.any(Clues::CLASS)
    }

    /// The node of a class, or of the result of some unknown code. `clues` hold of it from the start.
    pub(super) fn named(&mut self, key: &str, label: &str, clues: Clues) -> Node {
        self.named.get(key).copied().unwrap_or_else(|| {
            let node = self.add(label.into(), clues);
            *self.named.entry(key.into()).or_insert(node)
        })
    }

    /// The node of a property, or of the result of a method.
    pub(super) fn member(&mut self, owner: Node, name: &str) -> Node {
        const LONGEST_LABEL: usize = 200;
        let owner = self.root(owner);
        self.entries[owner.0].members.get(name).copied().unwrap_or_else(|| {
            let before = Some(self.label(owner)).filter(|label| label.len() < LONGEST_LABEL).unwrap_or("…");
            let node = self.add(member_label(before, name), Clues::NONE);
            *self.entries[owner.0].members.entry(name.into()).or_insert(node)
        })
    }

    pub(super) fn has_member(&self, owner: Node, name: &str) -> bool {
        self.entry(owner).members.contains_key(name)
    }

    pub(super) fn observe(&mut self, node: Node, observation: Observation) {
        self.pending.push((node, observation));
    }

    /// Takes in what a pass has observed.
    pub(super) fn settle(&mut self) {
        self.absorb();
        // Joining a value with its class joins their members, which may then have a class in turn.
        loop {
            let instances = self.instances();
            if instances.is_empty() {
                return;
            }
            self.pending.extend(instances.into_iter().map(|(node, class)| (class, Observation::Like(node))));
            self.absorb();
        }
    }

    fn absorb(&mut self) {
        while let Some((node, observation)) = self.pending.pop() {
            let root = self.root(node);
            let entry = &mut self.entries[root.0];
            let more = match observation {
                Observation::Clues(clues) => clues,
                Observation::Quoted(text) => {
                    let clues = quoted(&text);
                    entry.convertible.extend(clues.any(Clues::QUOTED_NUMBER | Clues::QUOTED_DATE).then_some(text));
                    clues
                }
                Observation::Known(ty) => agree(&mut entry.known, ty, Clues::MIXED),
                Observation::Instance(class) => agree(&mut entry.class, class, Clues::NONE),
                Observation::ConstantOf(class) => {
                    agree(&mut entry.constants_of, class, Clues::LOOSE_CONSTANT) | Clues::CONSTANT
                }
                Observation::Like(other) => {
                    self.join(root, self.root(other));
                    continue;
                }
            };
            entry.clues = entry.clues | more;
        }
    }

    /// A class stays the root, and otherwise the older node does. Two classes are never one.
    fn join(&mut self, a: Node, b: Node) {
        let (kept, lost) = match [a, b].map(|node| self.is_class(node)) {
            [true, true] => return,
            _ if a == b => return,
            [true, false] => (a, b),
            [false, true] => (b, a),
            [false, false] => (Node(a.0.min(b.0)), Node(a.0.max(b.0))),
        };
        let entry = std::mem::replace(&mut self.entries[lost.0], Entry { joined: Some(kept), ..Entry::default() });
        let observations = [
            Some(Observation::Clues(entry.clues)),
            entry.known.map(Observation::Known),
            entry.class.map(Observation::Instance),
            entry.constants_of.map(Observation::ConstantOf),
        ];
        let observations =
            observations.into_iter().flatten().chain(entry.convertible.into_iter().map(Observation::Quoted));
        self.pending.extend(observations.map(|observation| (kept, observation)));
        for (name, member) in entry.members {
            let own = *self.entries[kept.0].members.entry(name).or_insert(member);
            self.pending.push((own, Observation::Like(member)));
        }
    }

    /// The objects that have met an instance of a class, or are a property named after one, each with that class.
    fn instances(&self) -> Vec<(Node, Node)> {
        let classes = self.named.values().filter(|&&node| self.is_class(node));
        let by_name: IndexMap<_, _> = classes.map(|&node| (self.label(node).to_lowercase(), node)).collect();
        let plain = Clues::CLASS | Clues::ORDERED | Clues::CONSTANT;
        let objects = self.entries.iter().enumerate().filter(|(_, entry)| {
            entry.joined.is_none() && !entry.clues.any(plain) && entry.evident(Reading::Narrow).is_none()
        });
        let class = |entry: &Entry| {
            let name = entry.label.rsplit('.').next().filter(|_| !entry.members.is_empty());
            entry.class.or_else(|| by_name.get(&name?.to_lowercase()).copied())
        };
        objects.filter_map(|(place, entry)| Some((Node(place), class(entry)?))).collect()
    }

    /// While evidence is gathered, a node that has no evident type stays a record, so that more can be seen of it.
    pub(super) fn conclusion(&self, node: Node, reading: Option<Reading>) -> Conclusion {
        let entry = self.entry(node);
        if entry.clues.any(Clues::CLASS) {
            return Conclusion::Record;
        }
        let evident = entry.evident(reading.unwrap_or(Reading::Narrow));
        evident.or_else(|| entry.likeliest(reading?)).map_or(Conclusion::Record, Conclusion::Type)
    }

    /// Whether a constant may be taken for a value that equals no other constant and no literal.
    pub(super) fn is_token(&self, node: Node, reading: Reading) -> bool {
        let clues = self.entry(node).clues;
        let may_be_alias = clues.any(Clues::LOOSE_CONSTANT | Clues::QUOTED);
        clues.any(Clues::EQUATED) && !clues.any(Clues::ORDERED) && (reading == Reading::Narrow || !may_be_alias)
    }

    /// The type that a node is taken to have, as a user should read it. A string that only stands in is left unnamed.
    pub(super) fn describe(&self, node: Node, shown: String) -> Option<String> {
        let entry = self.entry(node);
        match (&entry.constants_of, entry.evident(Reading::Narrow)) {
            _ if entry.clues.any(Clues::CLASS) => Some(shown),
            (_, Some(ty)) => (ty != Type::OBJECT).then_some(shown),
            _ if entry.clues.any(Clues::ORDERED) => Some("an ordered type".into()),
            (Some(class), _) => Some(format!("a constant of {class}")),
            _ => None,
        }
    }
}

/// `a.b`, or `a[0]`.
pub(super) fn member_label(owner: &str, name: &str) -> String {
    format!("{owner}{}{name}", if name.starts_with('[') { "" } else { "." })
}

/// What a quoted literal may have been meant as.
fn quoted(text: &str) -> Clues {
    let is_numeral = text.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '-'));
    match text {
        "true" | "false" => Clues::QUOTED_TRUTH,
        _ if text.parse::<i32>().is_ok() => Clues::QUOTED_WHOLE,
        _ if is_numeral && text.parse::<f64>().is_ok() => Clues::QUOTED_FRACTION,
        _ if date(text).is_some() => Clues::QUOTED_DATE,
        _ => Clues::QUOTED_WORD,
    }
}

/// Fills an empty slot, and gives `otherwise` if it holds another value.
fn agree<T: PartialEq>(slot: &mut Option<T>, value: T, otherwise: Clues) -> Clues {
    match slot {
        Some(held) if *held != value => return otherwise,
        _ => *slot = Some(value),
    }
    Clues::NONE
}

impl Entry {
    /// The type that the clues name. `Object` stands for one of which nothing can be decided.
    fn evident(&self, reading: Reading) -> Option<Type> {
        let has = |clues| self.clues.any(clues);
        let families = [Clues::BOOLEAN, Clues::NUMERIC, Clues::TEXT | Clues::QUOTED_WORD];
        Some(match &self.known {
            _ if has(Clues::MIXED) => Type::OBJECT,
            Some(known) => known.clone(),
            None if families.into_iter().filter(|&family| has(family)).count() > 1 => Type::OBJECT,
            None if has(Clues::BOOLEAN) => self.primitive(Primitive::Boolean, reading),
            None if has(Clues::NUMERIC) => self.number(reading),
            None if has(Clues::TEXT) => Type::String,
            None if !has(Clues::QUOTED) => return None,
            None if has(Clues::ORDERED) => self.quoted_and_ordered(reading),
            None if self.clues.0 & Clues::QUOTED.0 == Clues::QUOTED_TRUTH.0 => {
                self.primitive(Primitive::Boolean, reading)
            }
            None => Type::String,
        })
    }

    /// Quoted words may be the constants of an enum, whose order is not that of their names. Quoted numbers and dates
    /// may be plain text, so a proof may take them for their values only if that keeps their order.
    fn quoted_and_ordered(&self, reading: Reading) -> Type {
        let has = |clues| self.clues.any(clues);
        match (has(Clues::QUOTED_NUMBER), has(Clues::QUOTED_DATE), has(Clues::QUOTED_WORD | Clues::QUOTED_TRUTH)) {
            _ if reading == Reading::Wide && !self.keeps_order_as_text() => Type::OBJECT,
            (true, false, false) => self.number(reading),
            (false, true, false) if reading == Reading::Narrow => Type::Date,
            (false, true, false) => Type::DateTime,
            _ => Type::OBJECT,
        }
    }

    fn keeps_order_as_text(&self) -> bool {
        let values = self.convertible.iter().map(|text| (text.parse::<f64>().ok(), date(text)));
        values.is_sorted_by(|a, b| a < b)
    }

    /// A type that allows all that is done with the value. A string will do for one that is only ever equal or not.
    fn likeliest(&self, reading: Reading) -> Option<Type> {
        let has = |clues| self.clues.any(clues);
        let is_object = has(Clues::OBJECT) || !self.members.is_empty();
        match (has(Clues::ORDERED), has(Clues::EQUATED)) {
            (true, _) => Some(self.number(reading)),
            (_, true) if has(Clues::CONSTANT) || !is_object => Some(Type::String),
            _ => (self.members.is_empty() && !has(Clues::NULL)).then_some(Type::OBJECT),
        }
    }

    fn number(&self, reading: Reading) -> Type {
        let has = |clues| self.clues.any(clues);
        let primitive = match reading {
            _ if has(Clues::DECIMAL) => return Type::Decimal,
            Reading::Narrow if has(Clues::FRACTION | Clues::QUOTED_FRACTION) => Primitive::Double,
            Reading::Narrow if has(Clues::LONG) => Primitive::Long,
            Reading::Narrow => Primitive::Int,
            Reading::Wide => Primitive::Double,
        };
        self.primitive(primitive, reading)
    }

    fn primitive(&self, primitive: Primitive, reading: Reading) -> Type {
        let is_nullable = reading == Reading::Wide || self.clues.any(Clues::NULL);
        if is_nullable { Type::Boxed(primitive) } else { Type::Primitive(primitive) }
    }
}

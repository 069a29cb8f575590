//! What a call of the library costs in fuel, so that a step takes about the same time whatever a rule does.
//!
//! A fare pays for a call on small values. Work that grows with a value is burnt by the member that does it, or is
//! noted by [`Heap::owe`] where there is no context to ask.

use super::member::as_text;
use super::{Builtin, catalogue, patterns};
use crate::value::{Heap, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fare {
    steps: u32,
    /// Whether it takes its texts apart by characters, which is far slower than copying or searching them.
    is_by_character: bool,
}

impl Fare {
    /// None for a member that is as quick as an operator.
    pub(crate) fn of(builtin: &Builtin) -> Option<Self> {
        let (flat, by_character) =
            (|steps| Self { steps, is_by_character: false }, |steps| Self { steps, is_by_character: true });
        Some(match (catalogue::owner(builtin), builtin.name) {
            ("Array" | "List", "[]" | "[]=" | "get" | "set")
            | ("Math" | "System" | "Character" | "Entry" | "Iterator", _)
            | (_, "length" | "size" | "isEmpty" | "charAt" | "signum" | "ordinal") => return None,

            ("PrintStream" | "UUID" | "SimpleDateFormat" | "DateFormat" | "DateTimeFormatter", _) => flat(50),
            ("DecimalFormat", _) | ("Enum", "valueOf") => by_character(100),
            ("Pattern" | "Matcher" | "Normalizer", _)
            | (_, "format" | "formatted" | "parse" | "split" | "matches" | "replaceFirst")
            | ("String", "replaceAll") => by_character(30),
            ("BigDecimal" | "BigInteger", "new" | "valueOf") => by_character(12),
            ("BigDecimal", "add" | "subtract" | "multiply") => flat(8),
            ("BigDecimal" | "BigInteger", _) => flat(30),
            (_, "equalsIgnoreCase" | "compareToIgnoreCase" | "compareTo" | "hashCode" | "soundslike")
            | (_, "toLowerCase" | "toUpperCase" | "toCharArray" | "lastIndexOf" | "reverse" | "replace") => {
                by_character(4)
            }
            ("Collection" | "List" | "Map" | "Queue" | "Deque" | "DRL" | "Object" | "Objects" | "Number", _)
            | ("String" | "CharSequence" | "StringBuilder", _) => flat(3),
            _ => flat(16),
        })
    }

    /// The steps of a call that has just been made.
    #[inline(always)]
    pub(crate) fn steps(self, heap: &Heap, arguments: &[Value]) -> u64 {
        u64::from(self.steps) + if self.is_by_character { characters(heap, arguments) } else { 0 }
    }
}

fn characters(heap: &Heap, arguments: &[Value]) -> u64 {
    let bytes: usize = arguments.iter().filter_map(|&argument| as_text(heap, argument)).map(str::len).sum();
    bytes as u64 + patterns::take_debt()
}

//! `Character` and `Boolean`.

use super::{Builtin, patterns, utf16};
use crate::value::{Value, to_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Character::valueOf(char) Character" |_, unit: u16| unit;
    read "Character.charValue() char" |_, unit: u16| unit;
    read "Character::toString(char) String" |heap, unit: Value| to_text(heap, unit)?;
    read "Character::compare(char, char) int" |_, a: i32, b: i32| a - b;
    read "Character::isDigit(int) boolean" |_, code: i32| is(code, is_digit);
    read "Character::isLetter(int) boolean" |_, code: i32| is(code, char::is_alphabetic);
    read "Character::isAlphabetic(int) boolean" |_, code: i32| is(code, char::is_alphabetic);
    read "Character::isLetterOrDigit(int) boolean" |_, code: i32| is(code, |c| c.is_alphabetic() || is_digit(c));
    read "Character::isUpperCase(int) boolean" |_, code: i32| is(code, char::is_uppercase);
    read "Character::isLowerCase(int) boolean" |_, code: i32| is(code, char::is_lowercase);
    read "Character::isWhitespace(int) boolean" |_, code: i32| is(code, is_whitespace);
    read "Character::toUpperCase(char) char" |_, unit: u16| upper(unit);
    read "Character::toLowerCase(char) char" |_, unit: u16| lower(unit);
    read "Character::getNumericValue(char) int" |_, unit: u16| digit(unit, 36);
    read "Character::digit(char, int) int" |_, unit: u16, radix: i32| digit(unit, radix);

    read "Boolean::TRUE Boolean" |_| true;
    read "Boolean::FALSE Boolean" |_| false;
    read "Boolean.booleanValue() boolean" |_, flag: bool| flag;
    read "Boolean::valueOf(boolean) Boolean" |_, flag: bool| flag;
    read "Boolean::valueOf(String) Boolean" |heap, text: Value| to_text(heap, text)?.eq_ignore_ascii_case("true");
    read "Boolean::parseBoolean(String) boolean" |heap, text: Value| to_text(heap, text)?.eq_ignore_ascii_case("true");
    read "Boolean::toString(boolean) String" |_, flag: bool| flag.to_string();
    read "Boolean::compare(boolean, boolean) int" |_, a: bool, b: bool| a.cmp(&b);
};

fn is(code: i32, test: fn(char) -> bool) -> bool {
    char::from_u32(code as u32).is_some_and(test)
}

/// A decimal digit of any script, which fractions and Roman numerals are not.
fn is_digit(character: char) -> bool {
    let is_decimal = || patterns::matches(r"\p{Nd}", character.encode_utf8(&mut [0; 4])).unwrap_or(false);
    character.is_ascii_digit() || character.is_numeric() && is_decimal()
}

/// Java leaves out the no-break spaces, and takes in the four separator controls.
pub(super) fn is_whitespace(character: char) -> bool {
    matches!(character, '\x1C'..='\x1F')
        || character.is_whitespace() && !matches!(character, '\u{85}' | '\u{A0}' | '\u{2007}' | '\u{202F}')
}

fn digit(unit: u16, radix: i32) -> i32 {
    let digit = (2..=36).contains(&radix).then(|| utf16::character(unit).to_digit(radix as u32));
    digit.flatten().map_or(-1, |digit| digit as i32)
}

pub(super) fn upper(unit: u16) -> u16 {
    recase(unit, char::to_uppercase)
}

pub(super) fn lower(unit: u16) -> u16 {
    recase(unit, char::to_lowercase)
}

/// A character whose other case takes several stays as it is.
fn recase<I: ExactSizeIterator<Item = char>>(unit: u16, change: fn(char) -> I) -> u16 {
    let single = char::from_u32(unit.into()).map(change).filter(|other| other.len() == 1);
    single.and_then(|mut other| u16::try_from(other.next()?).ok()).unwrap_or(unit)
}

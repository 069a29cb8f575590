//! Splitting a command into its members.
//!
//! The usual line, with no escapes and nothing nested but its fields, is split by one pass of our own. Any other line
//! goes to the JSON library, as do all errors.

use super::error::{Checked, problem};
use super::json::{Json, Member};

/// The members of a command, and those of its `fields`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Command<'a> {
    pub(super) members: Vec<Member<'a>>,
    pub(super) fields: Vec<Member<'a>>,
}

impl<'a> Command<'a> {
    /// Reads the first line of a text, and returns it with its line end. A blank line has no members.
    #[inline]
    pub(super) fn read_line(&mut self, text: &'a str) -> (&'a str, Checked<'a, ()>) {
        self.members.clear();
        self.fields.clear();
        if let Some(end) = (Scanner { text, at: 0 }).line(self) {
            return (&text[..end], Ok(()));
        }
        let line = text.split_inclusive('\n').next().unwrap_or_default();
        (line, self.read_any_line(line))
    }

    #[cold]
    fn read_any_line(&mut self, line: &'a str) -> Checked<'a, ()> {
        *self = Self::default();
        let mut values = Json::all(line.trim_end());
        let Some(command) = values.next().transpose()? else { return Ok(()) };
        self.members = command.members()?;
        for (_, value) in self.members.iter().filter(|(key, _)| key.is("fields")) {
            self.fields.extend(value.members()?);
        }
        match values.next() {
            Some(more) => Err(problem(more?.0, "a script has one command on each line")),
            None if self.members.is_empty() => Err(problem(command.0, "this command is empty")),
            None => Ok(()),
        }
    }
}

pub(super) struct Scanner<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
}

impl<'a> Scanner<'a> {
    /// Returns the length of the line.
    #[inline(always)]
    fn line(&mut self, command: &mut Command<'a>) -> Option<usize> {
        self.object(|scanner, key| {
            let start = scanner.at;
            if key.is("fields") {
                scanner.object(|scanner, key| scanner.scalar().map(|value| command.fields.push((key, value))))?;
            } else {
                scanner.scalar()?;
            }
            command.members.push((key, Json(&scanner.text[start..scanner.at])));
            Some(())
        })?;
        self.take(b'\r');
        (self.take(b'\n') || self.at == self.text.len()).then_some(self.at)
    }

    /// Reads an object that is not empty. `value` starts at each member's value.
    #[inline(always)]
    fn object(&mut self, mut value: impl FnMut(&mut Self, Json<'a>) -> Option<()>) -> Option<()> {
        self.punctuation(b'{')?;
        loop {
            let key = self.string()?;
            self.punctuation(b':')?;
            value(self, key)?;
            if self.take(b'}') {
                return Some(());
            }
            self.punctuation(b',')?;
        }
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn punctuation(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then(|| {
            self.take(b' ');
        })
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Json<'a>> {
        let start = self.at;
        self.take(b'"').then_some(())?;
        self.at += self.text.as_bytes()[self.at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        self.take(b'"').then(|| Json(&self.text[start..self.at]))
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let start = self.at;
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
        (self.at > start).then_some(())
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self) -> Option<Json<'a>> {
        let start = self.at;
        match self.peek() {
            b'"' => return self.string(),
            b'-' | b'0'..=b'9' => {
                self.take(b'-');
                if !self.take(b'0') {
                    self.digits()?;
                }
                if self.take(b'.') {
                    self.digits()?;
                }
            }
            _ => {
                self.at +=
                    ["true", "false", "null"].into_iter().find(|word| self.text[start..].starts_with(word))?.len()
            }
        }
        Some(Json(&self.text[start..self.at]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scanner_agrees_with_the_library_on_every_line_that_it_takes() {
        let line = r#"{"insert": "P","fields":{"a":-10.25,"é":"x y","c":null,"d":0,"e":true},"as":"p"}"#;
        let pieces: Vec<_> = "{}[]\":,\\0 1.-e\t".chars().collect();
        let (mut random, mut taken) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..5000 {
            let mut damaged: Vec<_> = line.chars().collect();
            for _ in 0..random.usize(..3) {
                let (place, piece) = (random.usize(..damaged.len()), random.choice(&pieces).copied());
                drop(damaged.splice(place..place + random.usize(..2), piece.filter(|_| random.bool())));
            }
            let damaged: String = damaged.into_iter().collect();
            let (mut fast, mut plain) = (Command::default(), Command::default());
            if (Scanner { text: &damaged, at: 0 }).line(&mut fast).is_some() {
                assert!(plain.read_any_line(&damaged).is_ok(), "{damaged}");
                assert_eq!(fast, plain);
                taken += 1;
            }
        }
        assert!((2000..4500).contains(&taken), "both good and bad lines are tried, and {taken} were good");
    }
}

//! What a run shows, as it goes and at its end.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use verete::{Event, Record, Rows, RuleBase, Session};

use super::Format;
use super::questions::Replies;
use crate::console::{self, Exit, Failure, counted};

/// What the session's hooks have gathered.
#[derive(Default)]
struct Gathered {
    fired: Vec<usize>,
    /// For JSON all that was printed, and for text what is not yet written.
    output: String,
    /// The first failure to write it.
    trouble: Option<io::Error>,
    /// The last character written, if there was any.
    last: Option<char>,
}

impl Gathered {
    fn flush(&mut self) {
        if self.trouble.is_none() && !self.output.is_empty() {
            self.trouble = io::stdout().write_all(self.output.as_bytes()).err();
            self.last = self.output.chars().next_back();
        }
        self.output.clear();
    }
}

#[derive(Clone)]
pub struct Transcript {
    format: Format,
    gathered: Arc<Mutex<Gathered>>,
}

impl Transcript {
    pub fn attach(session: &mut Session, format: Format, trace: bool) -> Self {
        /// Output is written in pieces of this size, unless it has to keep its place among the trace's lines.
        const PIECE: usize = 1 << 13;
        let transcript = Self { format, gathered: Arc::default() };
        if format == Format::Csv {
            session.print_to(console::tell);
        } else if format != Format::Count {
            let transcript = transcript.clone();
            session.print_to(move |text| {
                let mut gathered = transcript.gathered();
                gathered.output += text;
                if format == Format::Text && (trace || gathered.output.len() >= PIECE) {
                    gathered.flush();
                }
            });
        }
        if trace || format == Format::Json {
            let transcript = transcript.clone();
            session.listen(move |event| {
                if let (Event::Firing(firing), Format::Json) = (event, format) {
                    transcript.gathered().fired.push(firing.rule_index());
                }
                if trace {
                    console::tell(&trace_line(event));
                }
            });
        }
        transcript
    }

    fn gathered(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(
        &self,
        rules: &RuleBase,
        session: &Session,
        answers: &[(String, Rows)],
        replies: &Replies,
        selected: Option<&str>,
    ) -> Result<(), Failure> {
        let mut out = console::stdout();
        match self.format {
            Format::Count => writeln!(out, r#"{{"fired": {}, "facts": {}}}"#, session.firings(), session.fact_count())?,
            Format::Json => self.write_json(&mut out, rules, session, answers, replies)?,
            Format::Csv => super::csv::write(&mut out, records(session)?, answers, selected)?,
            Format::Text => self.write_text(&mut out, session, answers)?,
        }
        match self.format {
            Format::Count | Format::Csv => replies.write_text(&mut io::stderr())?,
            Format::Json => {}
            Format::Text => replies.write_text(&mut out)?,
        }
        Ok(out.flush()?)
    }

    fn write_json(
        &self,
        out: &mut impl Write,
        rules: &RuleBase,
        session: &Session,
        answers: &[(String, Rows)],
        replies: &Replies,
    ) -> Result<(), Failure> {
        #[derive(Serialize)]
        struct Answer<'a> {
            name: &'a str,
            rows: &'a Rows,
        }
        #[derive(Serialize)]
        struct Document<'a> {
            fired: Vec<&'a str>,
            output: Vec<&'a str>,
            facts: Vec<Record>,
            queries: Vec<Answer<'a>>,
            #[serde(flatten)]
            replies: &'a Replies,
        }
        let (gathered, names) = (self.gathered(), rules.rule_names().collect::<Vec<_>>());
        let document = Document {
            fired: gathered.fired.iter().map(|&rule| names[rule]).collect(),
            output: gathered.output.lines().collect(),
            facts: records(session)?,
            queries: answers.iter().map(|(name, rows)| Answer { name, rows }).collect(),
            replies,
        };
        serde_json::to_writer(&mut *out, &document).map_err(io::Error::from)?;
        Ok(writeln!(out)?)
    }

    fn write_text(&self, out: &mut impl Write, session: &Session, answers: &[(String, Rows)]) -> io::Result<()> {
        /// More than this is not for reading.
        const MOST_FACTS: usize = 200;
        let mut gathered = self.gathered();
        gathered.flush();
        gathered.trouble.take().map_or(Ok(()), Err)?;
        out.write_all(gathered.last.map_or(b"", |last| if last == '\n' { b"\n" } else { b"\n\n" }))?;
        for (name, rows) in answers {
            writeln!(out, "query {name:?}: {}", counted(rows.rows().len(), "row"))?;
            for row in rows.rows() {
                let cells: Vec<_> =
                    rows.columns().iter().zip(row).map(|(column, value)| format!("{column}: {value}")).collect();
                writeln!(out, "  {}", cells.join(", "))?;
            }
            writeln!(out)?;
        }
        let facts = session.fact_count();
        writeln!(out, "{}, {} at the end", counted(session.firings(), "firing"), counted(facts, "fact"))?;
        session.facts().take(MOST_FACTS).try_for_each(|(_, fact)| writeln!(out, "  {fact}"))?;
        if facts > MOST_FACTS {
            writeln!(out, "  and {} more; --format json lists them all", facts - MOST_FACTS)?;
        }
        Ok(())
    }
}

fn records(session: &Session) -> Result<Vec<Record>, Failure> {
    let records = session.facts().map(|(_, fact)| {
        let unwritable =
            |error| Failure::new(Exit::Stopped, format_args!("a `{}` has no JSON form: {error}", fact.type_name()));
        fact.to_record().map_err(unwritable)
    });
    records.collect()
}

fn trace_line(event: &Event<'_>) -> String {
    match event {
        Event::Firing(firing) => {
            let facts: Vec<_> = firing.facts().map(|fact| fact.to_string()).collect();
            format!("fire {:?}{}{}\n", firing.rule(), if facts.is_empty() { "" } else { " on " }, facts.join(", "))
        }
        Event::Inserted(fact) => format!("  insert {fact}\n"),
        Event::Modified(fact) => format!("  modify {fact}\n"),
        Event::Deleted(fact) => format!("  delete {fact}\n"),
        _ => String::new(),
    }
}

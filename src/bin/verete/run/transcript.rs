//! What a run shows, as it goes and at its end.

use std::io::{self, Write};
use std::process;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use verete::{Event, Record, Rows, RuleBase, Session};

use super::Format;
use super::questions::Replies;
use crate::console::{self, Exit, Failure, counted};
use crate::writing;

/// What the session's hooks have gathered.
#[derive(Default)]
struct Gathered {
    fired: Vec<usize>,
    /// For JSON all that was printed, and otherwise what is not yet written.
    output: String,
    /// The last character written, if there was any.
    last: Option<char>,
}

impl Gathered {
    fn flush(&mut self, format: Format) -> io::Result<()> {
        if format == Format::Csv {
            console::tell(&std::mem::take(&mut self.output));
        }
        self.last = self.output.chars().next_back().or(self.last);
        let written = writing::Stdout(io::stdout()).write_all(self.output.as_bytes());
        self.output.clear();
        written
    }
}

#[derive(Clone)]
pub struct Transcript {
    format: Format,
    gathered: Arc<Mutex<Gathered>>,
    /// What stopped the run.
    error: Option<String>,
}

impl Transcript {
    /// The process ends as soon as printing fails, or has lost its reader and the session is not to be saved.
    pub fn attach(session: &mut Session, format: Format, trace: bool, is_saved: bool) -> Self {
        /// Output is written in pieces of this size, unless it has to keep its place among the trace's lines.
        const PIECE: usize = 1 << 13;
        let transcript = Self { format, gathered: Arc::default(), error: None };
        if format != Format::Count {
            let transcript = transcript.clone();
            session.print_to(move |text| {
                let mut gathered = transcript.gathered();
                gathered.output += text;
                if format != Format::Json && (trace || gathered.output.len() >= PIECE) {
                    match gathered.flush(format) {
                        Err(error) => process::exit(Failure::from(error).report() as i32),
                        Ok(()) if writing::is_unread() && !is_saved => process::exit(Exit::Done as i32),
                        Ok(()) => {}
                    }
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

    pub fn stop(&mut self, failure: &Failure) {
        self.error = Some(failure.message().to_owned());
    }

    /// A runaway rule leaves millions of facts, which nobody waits for.
    fn most_facts(&self) -> usize {
        if self.error.is_some() { 100_000 } else { usize::MAX }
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
            Format::Csv => {
                self.gathered().flush(self.format)?;
                super::csv::write(&mut out, records(session, self.most_facts())?, answers, selected)?;
            }
            Format::Text => self.write_text(&mut out, session, answers)?,
        }
        match self.format {
            Format::Count | Format::Csv => _ = replies.write_text(&mut io::stderr()),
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
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a str>,
            #[serde(flatten)]
            replies: &'a Replies,
        }
        let (gathered, names) = (self.gathered(), rules.rule_names().collect::<Vec<_>>());
        let document = Document {
            fired: gathered.fired.iter().map(|&rule| names[rule]).collect(),
            output: gathered.output.lines().collect(),
            facts: records(session, self.most_facts())?,
            queries: answers.iter().map(|(name, rows)| Answer { name, rows }).collect(),
            error: self.error.as_deref(),
            replies,
        };
        serde_json::to_writer(&mut *out, &document).map_err(io::Error::from)?;
        Ok(writeln!(out)?)
    }

    fn write_text(&self, out: &mut impl Write, session: &Session, answers: &[(String, Rows)]) -> io::Result<()> {
        /// More than this is not for reading.
        const MOST_FACTS: usize = 200;
        let mut gathered = self.gathered();
        gathered.flush(self.format)?;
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

fn records(session: &Session, most: usize) -> Result<Vec<Record>, Failure> {
    if session.fact_count() > most {
        let (most, all) = (indicatif::HumanCount(most as u64), counted(session.fact_count(), "fact"));
        console::tell(&format!("note: the run was stopped, so only the first {most} of {all} are listed\n"));
    }
    let records = session.facts().take(most).map(|(_, fact)| {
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

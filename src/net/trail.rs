//! Firing sequences that show something, their file, and their replay on the rule network.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::read::parse;
use super::{Marking, Net, Quoted, Rules, RunError};
use crate::diag::{Diagnostic, InputError, Source, Span};

const FORMAT: &str = "verete-trails";
const VERSION: u32 = 1;

/// A firing sequence from the initial marking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trail {
    /// What it shows: a property's id, or one of this type's constants.
    pub property: String,
    /// The transitions' ids.
    pub transitions: Vec<String>,
    /// Transitions that can follow again and again. They are none if the marking is dead, and so repeats by itself.
    #[serde(rename = "loop", default, skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Vec<String>>,
    /// The marking after `transitions`, by which a replay notices that the net has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marking: Option<Marking>,
    /// Whether no shorter trail shows the same.
    #[serde(default)]
    pub shortest: bool,
}

#[derive(Serialize, Deserialize)]
struct File<T> {
    format: String,
    version: u32,
    #[serde(default)]
    net: String,
    trails: T,
}

impl Trail {
    /// The trail ends in a marking that enables nothing.
    pub const DEADLOCK: &str = "deadlock";
    /// The trail's loop adds tokens each time.
    pub const UNBOUNDED: &str = "unbounded";
    /// After the trail, some transition can never fire again.
    pub const LIVENESS: &str = "liveness";

    /// A trail of the given transitions.
    pub fn new(property: impl Into<String>, transitions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let transitions = transitions.into_iter().map(Into::into).collect();
        Self { property: property.into(), transitions, cycle: None, marking: None, shortest: false }
    }

    /// The text of a versioned file that holds the trails.
    pub fn to_json(net: &Net, trails: &[Self]) -> String {
        let file = File { format: FORMAT.to_owned(), version: VERSION, net: net.id.clone(), trails };
        serde_json::to_string_pretty(&file).expect("a trail is plain data") + "\n"
    }

    /// Reads what [`Trail::to_json`] wrote. Messages call the file `name`.
    ///
    /// # Errors
    /// If it is no such file, or is of a later version.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Self>, InputError> {
        let source = Source::from_bytes(name, bytes);
        let read = |text: &str, id| {
            let malformed = |error: serde_json::Error| {
                let line = source.line_bytes(error.line());
                let offset = (line.start + error.column().saturating_sub(1)).min(line.end);
                Diagnostic::error("bad-trail", Span::new(id, offset..offset), format!("this is no trail file: {error}"))
            };
            let head: File<Option<serde::de::IgnoredAny>> = serde_json::from_str(text).map_err(malformed)?;
            if (head.format.as_str(), head.version) != (FORMAT, VERSION) {
                let found = format!("`{}` version {}", head.format, head.version);
                let message = format!("this file is {found}, but only `{FORMAT}` version {VERSION} can be read");
                return Err(Diagnostic::error("bad-trail", Span::new(id, 0..0), message).into());
            }
            Ok(serde_json::from_str::<File<Vec<Self>>>(text).map_err(malformed)?.trails)
        };
        parse(source.clone(), read).map(|(trails, _)| trails)
    }

    /// The transitions, and then the loop once.
    pub fn firings(&self) -> impl Iterator<Item = &str> {
        self.transitions.iter().chain(self.cycle.iter().flatten()).map(String::as_str)
    }
}

/// One firing of a replay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The transition's id.
    pub transition: String,
    /// The transition's name, if it has one.
    #[serde(skip)]
    pub name: Option<String>,
    /// The marking afterwards.
    pub marking: Marking,
    /// What watching rules printed then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<String>,
}

/// A trail as the rule network ran it. It prints as a table, with a line for each step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The marking at the start.
    pub initial: Marking,
    /// The firings that succeeded.
    pub steps: Vec<Step>,
    /// How many steps come before the loop, if there is one.
    pub loop_start: Option<usize>,
    /// Whether the last marking enables nothing.
    pub dead: bool,
    /// Why the trail did not run as it was recorded.
    pub error: Option<RunError>,
}

impl Rules<'_> {
    /// Fires a trail in a new session, with its loop once, and notes each marking.
    pub fn replay(&self, trail: &Trail) -> Replay {
        let initial = self.net().marking(&self.net().initial_tokens());
        let loop_start = trail.cycle.as_ref().map(|_| trail.transitions.len());
        let mut replay = Replay { initial, steps: Vec::new(), loop_start, dead: false, error: None };
        replay.error = self.play(trail, &mut replay).err();
        replay
    }

    fn play(&self, trail: &Trail, replay: &mut Replay) -> Result<(), RunError> {
        let mut simulation = self.simulate()?;
        for id in trail.firings() {
            let outcome = simulation.fire(id);
            if simulation.firings() > replay.steps.len() {
                let name = self.net().transition(id).and_then(|transition| transition.name.clone());
                let (marking, output) = (simulation.marking(), simulation.take_output());
                replay.steps.push(Step { transition: id.to_owned(), name, marking, output });
            }
            outcome?;
        }
        let enabled = simulation.enabled()?;
        replay.dead = enabled.is_empty();
        let (reached, last) = (replay.marking_after(trail.transitions.len()), replay.marking_after(replay.steps.len()));
        let difference = match (&trail.marking, enabled.first()) {
            (Some(recorded), _) if recorded != reached => format!("it reaches {reached}, not {recorded}"),
            (_, Some(alive)) if trail.property == Trail::DEADLOCK || trail.cycle == Some(Vec::new()) => {
                format!("its last marking is not dead, since it enables {}", Quoted(&alive.id))
            }
            _ if reached.iter().any(|(place, tokens)| last.tokens(place) < tokens) => "its loop does not close".into(),
            _ => return Ok(()),
        };
        Err(RunError::Diverged(difference))
    }
}

impl Replay {
    /// The marking after so many steps, or after the last if there are fewer.
    pub fn marking_after(&self, steps: usize) -> &Marking {
        self.steps[..steps.min(self.steps.len())].last().map_or(&self.initial, |step| &step.marking)
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// If a marking is longer than this, steps show only the places that they change.
        const WIDEST: usize = 72;
        let mut markings: Vec<String> = self.steps.iter().map(|step| step.marking.to_string()).collect();
        let is_wide = markings.iter().any(|marking| marking.len() > WIDEST);
        if is_wide {
            markings =
                (0..self.steps.len()).map(|at| changes(self.marking_after(at), &self.steps[at].marking)).collect();
        }
        let ids: Vec<String> = self.steps.iter().map(|step| Quoted(&step.transition).to_string()).collect();
        let width = |texts: &[String]| texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).min(WIDEST);
        let (id_width, marking_width) = (width(&ids).max("start".len()), width(&markings));
        writeln!(f, "      {:id_width$}  {}", "start", self.initial)?;
        for (index, step) in self.steps.iter().enumerate() {
            if self.loop_start == Some(index) {
                writeln!(f, "      and then, again and again:")?;
            }
            let name = step.name.as_deref().unwrap_or_default().replace(char::is_control, " ");
            let line = format!("{:4}  {:id_width$}  {:marking_width$}  {name}", index + 1, ids[index], markings[index]);
            writeln!(f, "{}", line.trim_end())?;
            step.output.iter().try_for_each(|line| writeln!(f, "      | {line}"))?;
        }
        if is_wide {
            writeln!(f, "      {:id_width$}  {}", "end", self.marking_after(self.steps.len()))?;
        }
        if self.dead { writeln!(f, "      nothing is enabled") } else { Ok(()) }
    }
}

fn changes(before: &Marking, after: &Marking) -> String {
    let excess = |sign: char, more: &Marking, less: &Marking| {
        let changed = more.iter().filter_map(|(place, tokens)| match tokens.saturating_sub(less.tokens(place)) {
            0 => None,
            1 => Some(format!("{sign}{}", Quoted(place))),
            many => Some(format!("{sign}{many}*{}", Quoted(place))),
        });
        changed.collect::<Vec<_>>()
    };
    [excess('-', before, after), excess('+', after, before)].concat().join(" ")
}

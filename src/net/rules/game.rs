//! A session that holds a marking, in which transitions fire only when they are told to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use super::drl::GROUP;
use crate::api::{FactHandle, RuleBase, Session};
use crate::net::{Net, RunError};
use crate::runtime::{self, Event};
use crate::value::{Data, Record};

pub(in crate::net) struct Game {
    session: Session,
    places: Vec<FactHandle>,
    transitions: usize,
    /// The transitions whose rules have a match, unless something has fired since they were listed.
    enabled: Option<Vec<usize>>,
    watchers: Option<Watchers>,
}

/// What is heard from the user's rules.
struct Watchers {
    printed: mpsc::Receiver<String>,
    /// Set whenever a place changes or a transition fires.
    moved: Arc<AtomicBool>,
}

impl Game {
    pub fn new(net: &Net, base: &RuleBase) -> Result<Self, RunError> {
        let mut session = base.session();
        let insert = |place: &crate::net::Place| {
            session.insert(&Record::new("Place").with("id", place.id.as_str()).with("tokens", i64::from(place.initial)))
        };
        let places = net.places.iter().map(insert).collect::<Result<_, _>>().map_err(failure)?;
        let transitions = net.transitions.len();
        let watchers = (base.rule_names().len() > transitions).then(|| Watchers::new(&mut session, transitions));
        Ok(Self { session, places, transitions, enabled: None, watchers })
    }

    pub fn tokens(&self, place: usize) -> u32 {
        match self.session.fact(self.places[place]).and_then(|fact| fact.get("tokens")) {
            Ok(Data::Integer(tokens)) => u32::try_from(tokens).unwrap_or(0),
            _ => 0, // A watching rule has deleted the place, which `watch` has reported.
        }
    }

    /// In ascending order.
    pub fn enabled(&mut self) -> Result<&[usize], RunError> {
        if self.enabled.is_none() && self.transitions > 0 {
            let mut rules = self.session.waiting_rules(GROUP).map_err(failure)?;
            rules.retain(|&rule| rule < self.transitions);
            self.enabled = Some(rules);
        }
        Ok(self.enabled.as_deref().unwrap_or_default())
    }

    /// Tells whether the transition was enabled, and so has fired.
    pub fn fire(&mut self, transition: usize) -> Result<bool, RunError> {
        self.enabled = None;
        self.session.fire_rule(transition).map_err(failure)
    }

    /// Runs the watching rules. A trail would mean nothing if they moved tokens, so that is an error.
    pub fn watch(&mut self) -> Result<(), RunError> {
        let Some(watchers) = &self.watchers else { return Ok(()) };
        let marking = |this: &Self| (0..this.places.len()).map(|place| this.tokens(place)).collect::<Vec<_>>();
        let before = marking(self);
        watchers.moved.store(false, Ordering::Relaxed);
        let outcome = self.session.fire_all();
        // A setter without `modify` changes a count and tells nobody.
        if watchers.moved.load(Ordering::Relaxed) || marking(self) != before {
            return Err(RunError::Stopped("a watching rule changed the marking, which only transitions may do".into()));
        }
        outcome.map(drop).map_err(failure)
    }

    pub fn take_output(&mut self) -> Vec<String> {
        let text: String = self.watchers.iter().flat_map(|watchers| watchers.printed.try_iter()).collect();
        text.lines().map(String::from).collect()
    }
}

impl Watchers {
    fn new(session: &mut Session, transitions: usize) -> Self {
        let (sender, printed) = mpsc::channel();
        session.print_to(move |text| drop(sender.send(text.to_owned())));
        let moved = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&moved);
        session.listen(move |event| {
            let moves = match event {
                Event::Firing(firing) => firing.rule_index() < transitions,
                Event::Inserted(fact) | Event::Modified(fact) | Event::Deleted(fact) => fact.type_name() == "Place",
            };
            flag.fetch_or(moves, Ordering::Relaxed);
        });
        Self { printed, moved }
    }
}

fn failure(error: runtime::RunError) -> RunError {
    match error {
        runtime::RunError::Failed(failure) => RunError::Raised {
            rule: failure.rule().unwrap_or_default().to_owned(),
            message: failure.message().to_owned(),
        },
        other => RunError::Stopped(other.to_string()),
    }
}

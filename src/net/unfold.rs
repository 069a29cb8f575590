//! A trail as a causal net, which shows which of its steps were concurrent.
//!
//! Each firing is an event, and each lot of tokens that one event gives to another is a condition. Where a place holds
//! several lots, the oldest is used first. Events with no path between them could have fired in either order.

use std::collections::VecDeque;

use super::model::{Link, UNLIMITED};
use super::{Net, Trail};
use crate::picture::{Line, Picture, Shape, TooLarge};

/// Each event keeps the set of its causes, so the size is quadratic.
const MOST_EVENTS: usize = 5_000;

/// The causal net of a trail.
#[derive(Clone, Debug)]
pub struct Unfolding<'a> {
    net: &'a Net,
    events: Vec<Event>,
    conditions: Vec<Condition>,
    /// For each place, the conditions that have not been consumed, oldest first.
    stock: Vec<VecDeque<usize>>,
    /// For each place, the events so far that have a link to it.
    users: Vec<Vec<(usize, Link)>>,
}

#[derive(Clone, Debug)]
struct Event {
    transition: usize,
    /// For each earlier event, whether it must come before this one.
    causes: Vec<bool>,
    /// The causes that hand over no token: they tested one that this takes, or a ceiling ties them to it.
    waits_for: Vec<usize>,
    /// The length of the longest chain of causes.
    depth: usize,
}

#[derive(Clone, Debug)]
struct Condition {
    place: usize,
    tokens: u32,
    producer: Option<usize>,
    consumer: Option<usize>,
    readers: Vec<usize>,
}

impl Net {
    /// Unfolds a trail, with its loop once. It should be one that replays; unknown transitions are passed over.
    ///
    /// # Errors
    /// If it has more than 5,000 steps.
    pub fn unfold(&self, trail: &Trail) -> Result<Unfolding<'_>, TooLarge> {
        TooLarge::check("steps", trail.firings().count(), MOST_EVENTS)?;
        let (stock, users) = (vec![VecDeque::new(); self.places.len()], vec![Vec::new(); self.places.len()]);
        let mut unfolding = Unfolding { net: self, events: Vec::new(), conditions: Vec::new(), stock, users };
        for (index, place) in self.places.iter().enumerate() {
            unfolding.produce(index, place.initial, None);
        }
        for &transition in trail.firings().filter_map(|id| self.transition_index.get(id)) {
            unfolding.occur(transition);
        }
        Ok(unfolding)
    }
}

impl<'a> Unfolding<'a> {
    /// The trail as a sequence of concurrent steps, each event as early as its causes allow.
    pub fn steps(&self) -> Vec<Vec<&'a str>> {
        let mut steps: Vec<Vec<&str>> = Vec::new();
        for event in &self.events {
            steps.resize(steps.len().max(event.depth + 1), Vec::new());
            steps[event.depth].push(&self.net.transitions[event.transition].id);
        }
        steps
    }

    /// The drawing. Events are numbered as in the trail, and the conditions of the last marking stand out.
    pub fn picture(&self) -> Picture {
        let mut picture = Picture::new(&self.net.id);
        for (index, event) in self.events.iter().enumerate() {
            picture
                .add_node(Shape::Transition, format!("{}. {}", index + 1, self.net.transitions[event.transition].id));
            event.waits_for.iter().for_each(|&cause| picture.add_edge(cause, index, Line::Order, 1));
        }
        for condition in &self.conditions {
            let place = &self.net.places[condition.place].id;
            let label = if condition.tokens == 1 { place.clone() } else { format!("{place}\n×{}", condition.tokens) };
            let node = picture.add_node(if condition.consumer.is_none() { Shape::Marked } else { Shape::Place }, label);
            condition.producer.iter().for_each(|&event| picture.add_edge(event, node, Line::Flow, 1));
            condition.consumer.iter().for_each(|&event| picture.add_edge(node, event, Line::Flow, 1));
            condition.readers.iter().for_each(|&event| picture.add_edge(node, event, Line::Test, 1));
        }
        picture
    }

    fn produce(&mut self, place: usize, tokens: u32, producer: Option<usize>) {
        if tokens > 0 {
            self.stock[place].push_back(self.conditions.len());
            self.conditions.push(Condition { place, tokens, producer, consumer: None, readers: Vec::new() });
        }
    }

    fn occur(&mut self, transition: usize) {
        let (net, index) = (self.net, self.events.len());
        let links = &net.transitions[transition].links;
        let (mut givers, mut others) = (Vec::new(), Vec::new());
        for link in links {
            let taken = self.oldest(link.place, link.take);
            self.stock[link.place].drain(..taken.len());
            for condition in taken {
                self.conditions[condition].consumer = Some(index);
                givers.extend(self.conditions[condition].producer);
                others.extend(&self.conditions[condition].readers);
            }
            for condition in self.oldest(link.place, link.test.saturating_sub(link.take)) {
                self.conditions[condition].readers.push(index);
                givers.extend(self.conditions[condition].producer);
            }
            let has_ceiling = |link: &Link| net.allowed(link).end != UNLIMITED;
            let is_tied = |earlier: &Link| {
                (has_ceiling(link) && earlier.change() < 0) || (has_ceiling(earlier) && link.change() > 0)
            };
            others
                .extend(self.users[link.place].iter().filter(|(_, earlier)| is_tied(earlier)).map(|(event, _)| event));
            self.users[link.place].push((index, *link));
            self.produce(link.place, link.give, Some(index));
        }
        let mut event = Event { transition, causes: vec![false; index], waits_for: Vec::new(), depth: 0 };
        for giver in givers {
            self.add_cause(&mut event, giver);
        }
        // Latest first, so that an order which follows from the others is not drawn.
        others.sort_unstable();
        for other in others.into_iter().rev() {
            if self.add_cause(&mut event, other) {
                event.waits_for.push(other);
            }
        }
        self.events.push(event);
    }

    /// Tells whether the cause is a new one.
    fn add_cause(&self, event: &mut Event, cause: usize) -> bool {
        let is_new = !std::mem::replace(&mut event.causes[cause], true);
        if is_new {
            event.causes.iter_mut().zip(&self.events[cause].causes).for_each(|(ours, theirs)| *ours |= theirs);
            event.depth = event.depth.max(self.events[cause].depth + 1);
        }
        is_new
    }

    /// The oldest conditions of a place that hold so many tokens together. The last is split if it holds more.
    fn oldest(&mut self, place: usize, mut tokens: u32) -> Vec<usize> {
        let mut chosen = Vec::new();
        while let Some(&condition) = self.stock[place].get(chosen.len()).filter(|_| tokens > 0) {
            chosen.push(condition);
            let held = self.conditions[condition].tokens;
            if held > tokens {
                self.conditions[condition].tokens = tokens;
                self.stock[place].insert(chosen.len(), self.conditions.len());
                self.conditions.push(Condition { tokens: held - tokens, ..self.conditions[condition].clone() });
            }
            tokens = tokens.saturating_sub(held);
        }
        chosen
    }
}

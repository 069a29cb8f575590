//! The findings about two rules. A pair gets only the first that applies.

use super::Verifier;
use super::hierarchy::narrower;
use super::judge::Verdict;
use super::meeting::{Dispute, Ground, Meeting, Sought, common_ground};
use super::outline::Base;
use crate::diag::Severity;
use crate::sets::Path;
use crate::value::FieldId;
use crate::verify::{Finding, Kind};

/// The questions about one pair. Only the first that stays open is listed.
struct Inquiry {
    rules: [usize; 2],
    open: Option<(Kind, String)>,
}

impl Inquiry {
    fn answer<T>(&mut self, kind: Kind, verdict: Verdict<T>) -> Option<T> {
        match verdict {
            Verdict::Yes(found) => return Some(found),
            Verdict::No => {}
            Verdict::Unknown(reason) => _ = self.open.get_or_insert((kind, reason)),
        }
        None
    }
}

impl<'a> Verifier<'a> {
    pub(super) fn compare(&mut self, rules: [usize; 2]) {
        let mut inquiry = Inquiry { rules, open: None };
        if self.base.are_contemporary(rules[0], rules[1]) {
            self.inquire(&mut inquiry);
        }
        match inquiry.open {
            Some((kind, reason)) => self.recorder.undecided(kind, &rules, reason),
            None => self.recorder.decided(1),
        }
    }

    /// Stops at the first finding.
    fn inquire(&mut self, inquiry: &mut Inquiry) -> Option<()> {
        let [a, b] = inquiry.rules;
        let is_unordered = !self.base.share_activation_group([a, b])
            && self.base.salience(a).is_some()
            && self.base.salience(a) == self.base.salience(b);
        if is_unordered {
            self.seek(inquiry, Sought::Conflict)?;
        }
        let orders = [[a, b], [b, a]];
        let covers = orders.map(|[general, specific]| self.judge.covers(&[general], specific));
        let repeats = [0, 1].map(|order| {
            let [general, specific] = orders[order];
            covers[order].is_yes()
                && inquiry.answer(Kind::Redundant, self.judge.does_the_same(general, specific)).is_some()
        });
        match repeats {
            [true, true] => self.covered(Kind::Duplicate, orders[0], true)?,
            [true, _] => self.covered(Kind::Redundant, orders[0], false)?,
            [_, true] => self.covered(Kind::Redundant, orders[1], false)?,
            _ => {}
        }
        if is_unordered {
            self.seek(inquiry, Sought::Race)?;
        }
        if let Some(order) = covers.iter().position(Verdict::is_yes) {
            self.covered(Kind::Subsumption, orders[order], covers.iter().all(Verdict::is_yes))?;
        }
        let overlap = self.seek(inquiry, Sought::Overlap);
        covers.into_iter().for_each(|verdict| _ = inquiry.answer(Kind::Subsumption, verdict));
        overlap
    }

    /// Gives nothing once it has reported a finding.
    fn seek(&mut self, inquiry: &mut Inquiry, sought: Sought) -> Option<()> {
        let (kind, severity) = match sought {
            Sought::Conflict => (Kind::Conflict, Severity::Warning),
            Sought::Race => (Kind::Overlap, Severity::Warning),
            Sought::Overlap => (Kind::Overlap, Severity::Note),
        };
        let (base, rules) = (self.base, inquiry.rules);
        let verdict = self.judge.meeting(rules, sought, self.recorder.has_room(kind, severity));
        let Some(meeting) = inquiry.answer(kind, verdict) else { return Some(()) };
        self.recorder.found(kind, severity, &rules, |finding| base.describe_meeting(finding, rules, sought, meeting));
        None
    }

    /// Gives nothing once it has reported a finding. One that only NaN could witness is not reported.
    fn covered(&mut self, kind: Kind, rules @ [general, specific]: [usize; 2], is_mutual: bool) -> Option<()> {
        let severity = if kind == Kind::Subsumption { Severity::Note } else { Severity::Warning };
        let is_plain = self.judge.plain_pattern(specific).is_some_and(|(_, block)| block.has_finite_member());
        let memory = match (!is_plain || self.recorder.has_room(kind, severity)).then(|| self.judge.example(specific)) {
            Some(Verdict::No) => return Some(()),
            Some(Verdict::Yes(memory)) => {
                Some(memory).filter(|memory| self.judge.matcher.confirms(memory, &[general], true))
            }
            _ => None,
        };
        let base = self.base;
        self.recorder.found(kind, severity, &rules, |finding| {
            let [wider, narrower] = rules.map(|rule| base.name(rule));
            let (message, help) = match (kind, is_mutual) {
                (Kind::Duplicate, _) => {
                    (format!("{wider} and {narrower} match the same facts and do the same"), "remove one of them")
                }
                (Kind::Redundant, _) => (
                    format!("{narrower} adds nothing: {wider} matches whenever it does, and does the same"),
                    "remove the specific rule, or give it an action of its own",
                ),
                (_, true) => (
                    format!("{wider} and {narrower} match the same facts"),
                    "if they belong together, join their actions in one rule",
                ),
                (_, false) => (
                    format!("{wider} matches whenever {narrower} does"),
                    "if the specific rule is meant as an exception, exclude its cases from the general one",
                ),
            };
            let finding = Finding {
                message,
                region: Some(base.conditions(specific)),
                picture: base.picture_of_rules(&rules, "both"),
                ..finding
            };
            base.witnessed(finding.with_help(help), memory)
        });
        None
    }
}

impl Base<'_> {
    fn share_activation_group(&self, rules: [usize; 2]) -> bool {
        let [a, b] = rules.map(|rule| &self.attributes(rule).activation_group);
        a.is_some() && a == b
    }

    fn describe_meeting(&self, finding: Finding, rules: [usize; 2], sought: Sought, meeting: Meeting<'_>) -> Finding {
        let [a, b] = rules.map(|rule| self.name(rule));
        let types = meeting.sides.map(|(_, usage)| &usage.pattern.ty);
        let ty = narrower(self.schema, types[0], types[1]).unwrap_or(types[0]);
        let field = |field: FieldId| Path::of(field).spell(self.schema, ty);
        let fact = ty.display(self.schema);
        let message =
            match (meeting.dispute.filter(|_| sought != Sought::Overlap), common_ground(self.schema, meeting.sides)) {
                (Some(Dispute::Field(id)), _) => {
                    format!("{a} and {b} set `{}` of the same {fact} to different values", field(id))
                }
                (Some(Dispute::Deletion { by_first: true }), _) => {
                    format!("{b} changes the same {fact} that {a} deletes")
                }
                (Some(Dispute::Deletion { .. }), _) => format!("{a} changes the same {fact} that {b} deletes"),
                (_, Some(Ground::Write(id))) => {
                    format!("{a} and {b} can match the same {fact}, and both write `{}`", field(id))
                }
                (_, Some(Ground::Test(id))) => {
                    format!("{a} and {b} can match the same {fact}, and both test `{}`", field(id))
                }
                _ => format!("{a} and {b} can match the same {fact}, and both change or delete it"),
            };
        let (note, help) = match sought {
            Sought::Conflict => (
                "nothing orders them: their salience is equal, and neither's `modify` cancels the other's match".into(),
                "make their conditions exclude each other, or say which prevails with `salience`",
            ),
            Sought::Race => (
                format!("each cancels the other, so {a} wins only because it comes first in the file"),
                "make their conditions exclude each other, or say which comes first with `salience`",
            ),
            Sought::Overlap => (
                self.course(rules, meeting.cancels),
                "if that is not meant, make their conditions exclude each other; if it is, say so with `@allow(overlap)`",
            ),
        };
        let (region, picture) = (Some(self.shared_conditions(rules)), self.picture_of_sides(rules, meeting.sides));
        self.witnessed(
            Finding { message, region, picture, ..finding }.with_note(note).with_help(help),
            Some(meeting.memory),
        )
    }

    /// What happens when two rules that overlap come to fire.
    fn course(&self, rules: [usize; 2], cancels: [Option<bool>; 2]) -> String {
        let saliences = rules.map(|rule| self.salience(rule));
        let order = usize::from(saliences[0] < saliences[1]);
        let (first, second) = (self.name(rules[order]), self.name(rules[1 - order]));
        match cancels[order] {
            _ if self.share_activation_group(rules) => {
                "only one action will run, since they share an activation group".into()
            }
            _ if cancels == [Some(false); 2] => {
                "on the witness both actions will run: neither cancels the other".into()
            }
            _ if saliences.contains(&None) => {
                "which runs first depends on a computed salience, and it may cancel the other".into()
            }
            Some(true) => format!("on the witness only one action will run: {first} fires first and cancels {second}"),
            Some(false) => {
                format!("on the witness both actions will run: {first} fires first and leaves {second} its match")
            }
            None => {
                format!("{first} fires first; whether it cancels {second} turns on what the verifier does not decide")
            }
        }
    }
}

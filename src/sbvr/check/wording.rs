//! Each finding in words, and a model as the case that witnesses it.

use super::Checker;
use super::logic::{Decided, Logic};
use super::search::without;
use crate::sbvr::variables::{Meaning, Sort, VariableId};
use crate::sbvr::vocabulary::OTHER_NAME;
use crate::solve::Model;
use crate::verify::{Finding, Kind, RuleRef};
use crate::{Data, Decimal, Record, Severity};

/// `` `a`, `b` and `c` ``, cut short if there are many.
fn list(rules: &[RuleRef]) -> String {
    const MOST: usize = 6;
    let mut names: Vec<String> = rules.iter().take(MOST).map(|rule| format!("`{}`", rule.name)).collect();
    if rules.len() > MOST {
        names[MOST - 1] = format!("{} more", rules.len() - MOST + 1);
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        only => only.unwrap_or_default(),
    }
}

impl Checker<'_> {
    /// `message` gets all the rules in words, then all but the last, then the last.
    fn report(
        &mut self,
        kind: Kind,
        severity: Severity,
        rules: &[usize],
        message: impl Fn([&str; 3]) -> String,
        help: &str,
    ) {
        self.recorder.found(kind, severity, rules, |finding| describe(finding, message).with_help(help));
    }

    pub(super) fn report_unsatisfiable(&mut self, rule: usize) {
        let message = |[rule, ..]: [&str; 3]| format!("{rule} never applies, because its premise is impossible");
        self.report(Kind::Unsatisfiable, Severity::Error, &[rule], message, "correct the premise, or remove the rule");
    }

    pub(super) fn report_redundant(&mut self, rule: usize) {
        let message =
            |[rule, ..]: [&str; 3]| format!("{rule} says nothing, because its premise implies its conclusion");
        self.report(Kind::Redundant, Severity::Warning, &[rule], message, "correct the conclusion, or remove the rule");
    }

    pub(super) fn report_duplicate(&mut self, pair: [usize; 2]) {
        let message = |[both, ..]: [&str; 3]| format!("{both} say the same");
        self.report(Kind::Duplicate, Severity::Warning, &pair, message, "remove one of them");
    }

    pub(super) fn report_subsumption(&mut self, general: usize, specific: usize) {
        let message = |[_, general, specific]: [&str; 3]| format!("{general} already says all that {specific} does");
        let help = "remove the second rule or, if it was meant as an exception, narrow the first";
        self.report(Kind::Subsumption, Severity::Warning, &[general, specific], message, help);
    }

    pub(super) fn report_chain(&mut self, chain: &[usize], rule: usize) {
        let message = |[_, chain, rule]: [&str; 3]| format!("{rule} follows from {chain}");
        let help = "remove it, unless it must outlive a change to the others";
        self.report(Kind::ChainRedundant, Severity::Warning, &[chain, &[rule]].concat(), message, help);
    }

    pub(super) fn report_forbidden(&mut self, others: &[usize], rule: usize) {
        let message = |[_, others, rule]: [&str; 3]| format!("{rule} applies only to cases that break {others}");
        let help = "correct its premise, or remove it unless it says what to do after such a breach";
        self.report(Kind::Unreachable, Severity::Warning, &[others, &[rule]].concat(), message, help);
    }

    pub(super) fn report_unreached(&mut self, ancestors: &[usize], rule: usize) {
        let message = |[_, ancestors, rule]: [&str; 3]| {
            format!("{rule} never applies, assuming that only {ancestors} can bring about what it needs")
        };
        let help = "correct the premises that exclude each other, unless a case can state these facts by itself";
        self.report(Kind::Unreachable, Severity::Note, &[ancestors, &[rule]].concat(), message, help);
    }

    pub(super) fn report_cycle(&mut self, rules: &[usize]) {
        let message = |[all, ..]: [&str; 3]| format!("{all} lead to each other in a circle");
        let help = "this is no contradiction, but check that no fact is meant to rest only on itself";
        self.report(Kind::Cycle, Severity::Note, rules, message, help);
    }

    pub(super) fn report_overlap(&mut self, pair: [usize; 2], model: &Model) {
        self.recorder.found(Kind::Overlap, Severity::Warning, &pair, |mut finding| {
            finding.witness = Some(vec![case(&self.logic, &pair, model)]);
            describe(finding, |[both, ..]| format!("{both} demand opposite things of a case to which both apply"))
                .with_help("narrow one premise so that it excludes the other")
        });
    }

    pub(super) fn report_conflict(&mut self, rules: &[usize], trigger: usize) -> Decided {
        let (name, parts) = (self.logic.name(trigger), self.logic.parts[trigger]);
        let is_permission = !self.logic.document.rules[trigger].binding && rules.len() > 1;
        // A case that meets all the other rules shows best why this one cannot be met.
        let mut assumed =
            if is_permission { vec![parts.conclusion] } else { self.logic.wholes(&without(rules, trigger)) };
        assumed.push(parts.premise);
        let model = self.logic.witness(format_args!("conflict: a case to which {name} applies"), &assumed)?;
        let message = |[all, ..]: [&str; 3]| match rules.len() {
            1 => format!("{all} contradicts itself whenever it applies"),
            _ if is_permission => format!("{all} conflict: what `{name}` permits is forbidden"),
            2 => format!("{all} cannot both be met by a case to which `{name}` applies"),
            _ => format!("{all} cannot all be met by a case to which `{name}` applies"),
        };
        self.recorder.found(Kind::Conflict, Severity::Error, rules, |mut finding| {
            finding.witness = model.map(|model| vec![case(&self.logic, rules, &model)]);
            let help = match rules {
                [_] => "correct the conclusion",
                _ => "each of these rules is needed for the conflict, so narrow or remove any one of them",
            };
            describe(finding, message).with_help(help)
        });
        Ok(())
    }
}

fn describe(mut finding: Finding, message: impl Fn([&str; 3]) -> String) -> Finding {
    let (others, last) = finding.rules.split_at(finding.rules.len() - 1);
    finding.message = message([&list(&finding.rules), &list(others), &list(last)]);
    finding
}

/// A case with a field for everything that the rules mention.
fn case(logic: &Logic<'_>, rules: &[usize], model: &Model) -> Record {
    let variables = &logic.document.variables;
    let mut mentioned = variables.closure(rules.iter().flat_map(|&rule| &logic.scopes[rule]).copied());
    mentioned.sort_by_key(|&variable| variables[variable].sort != Sort::Thing);
    let add = |case: Record, variable: VariableId| case.with(&variables[variable].label, datum(logic, model, variable));
    mentioned.into_iter().fold(Record::new("case"), add)
}

fn datum(logic: &Logic<'_>, model: &Model, variable: VariableId) -> Data {
    let (document, value) = (logic.document, logic.value(model, variable));
    match (document.variables[variable].sort, document.variables.meaning(variable), value.to_i64()) {
        (Sort::Thing | Sort::Flag, ..) => Data::Bool(!value.is_zero()),
        (Sort::Name, Meaning::Value { term, .. }, number) => {
            let name = number.and_then(|number| document.vocabulary.names.get(usize::try_from(number - 1).ok()?));
            let name = name.filter(|name| document.vocabulary.can_take(term, name));
            Data::Text(name.map_or(OTHER_NAME, |name| &name.text).into())
        }
        (.., Some(whole)) => Data::Integer(whole),
        _ => {
            value.to_decimal().map_or_else(|| Data::Text(value.to_string()), |decimal| Data::Decimal(Decimal(decimal)))
        }
    }
}

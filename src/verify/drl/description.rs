//! A rule base as facts, of the types that house rules are written against.

use super::action::{Deed, Step};
use super::outline::{Base, Role, Use, Way};
use super::plain::literal;
use super::spelling::Speller;
use crate::network::Network;
use crate::sets::Path;
use crate::value::{Data, Record};
use crate::verify::Report;

/// Describes every rule, and the findings of a report on them.
pub(crate) fn describe(network: &Network, report: &Report) -> Vec<Record> {
    let base = Base::new(network);
    let mut facts = Vec::new();
    for (index, rule) in base.program.rules.iter().enumerate() {
        let (attributes, source) = (&rule.attributes, &base.sources[rule.span.source()]);
        facts.push(
            Record::new("Rule")
                .with("id", index as i64)
                .with("name", rule.name.as_str())
                .with("file", source.name())
                .with("line", base.sources.position(rule.span).line as i64)
                .with("salience", base.salience(index))
                .with("enabled", attributes.enabled)
                .with("noLoop", attributes.no_loop)
                .with("lockOnActive", attributes.lock_on_active)
                .with("autoFocus", attributes.auto_focus)
                .with("agendaGroup", attributes.agenda_group.as_deref().unwrap_or("MAIN"))
                .with("activationGroup", attributes.activation_group.as_deref()),
        );
        let annotations = rule.annotations.iter();
        facts.extend(
            annotations.map(|note| {
                part("Annotation", index).with("name", note.name.as_str()).with("text", note.text.as_str())
            }),
        );
        for way in base.ways(index) {
            way.uses.iter().for_each(|usage| describe_pattern(&base, index, usage, &mut facts));
            facts.extend(changes(&base, index, way));
        }
    }
    facts.extend(report.findings().iter().map(|finding| {
        part("Finding", finding.subject().index)
            .with("kind", finding.kind.name())
            .with("severity", finding.severity.to_string())
            .with("ruleIds", finding.rules.iter().map(|rule| rule.index as i64).collect::<Vec<_>>())
            .with("message", finding.message.as_str())
    }));
    facts
}

fn part(type_name: &str, rule: usize) -> Record {
    Record::new(type_name).with("ruleId", rule as i64)
}

fn describe_pattern(base: &Base<'_>, rule: usize, usage: &Use<'_>, facts: &mut Vec<Record>) {
    let (id, ty) = (facts.len() as i64, &usage.pattern.ty);
    let role = match usage.role {
        Role::Own => "match",
        Role::Helps => "exists",
        Role::Hinders => "not",
        Role::Counts => "accumulate",
    };
    let pattern = part("Pattern", rule).with("id", id).with("type", ty.display(base.schema)).with("role", role);
    facts.push(pattern.with("text", base.sources.text(usage.matcher.span)).with("onlySets", usage.is_all_sets()));
    for (path, set) in usage.pattern.region.blocks().iter().flat_map(|block| block.sets()) {
        let field = path.spell(base.schema, ty);
        let [least, greatest] = set.extremes();
        facts.push(
            part("ValueSet", rule)
                .with("patternId", id)
                .with("type", ty.display(base.schema))
                .with("text", set.spell(&field))
                .with("field", field)
                .with("acceptsNull", set.has_null())
                .with("least", least)
                .with("greatest", greatest),
        );
    }
}

fn changes(base: &Base<'_>, rule: usize, way: &Way<'_>) -> Vec<Record> {
    let speller = Speller::new(base, "f", &[]);
    let is_announced = |write: &Step| {
        way.action
            .steps
            .iter()
            .any(|step| matches!(step.deed, Deed::Announce(_)) && step.target.kind == write.target.kind)
    };
    let facts = way.action.steps.iter().filter_map(|step| {
        let of = |name| {
            part(name, rule)
                .with("type", step.target.ty.display(base.schema))
                .with("conditional", !step.guard.is_empty())
        };
        Some(match &step.deed {
            Deed::Write(field, value) => of("Write")
                .with("field", Path::of(*field).spell(base.schema, &step.target.ty))
                .with("value", literal(value).map_or(Data::Null, |_| speller.expr(value, None, 0).into()))
                .with("announced", is_announced(step)),
            Deed::Insert => of("Insert"),
            Deed::Delete => of("Delete"),
            Deed::Announce(_) => return None,
        })
    });
    facts.fold(Vec::new(), |mut distinct, fact| {
        distinct.extend((!distinct.contains(&fact)).then_some(fact));
        distinct
    })
}

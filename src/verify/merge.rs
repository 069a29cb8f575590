//! One report on several rule bases, which may have files in common.

use foldhash::{HashMap, HashSet};

use super::{Kind, Report, RuleRef};
use crate::diag::{SourceId, Span};

impl Report {
    /// Adds the report on another rule base. A file that both have read counts once, as does what both say of it.
    pub fn merge(&mut self, mut other: Self) {
        let renumbered = self.adopt_rules(&mut other);
        let key = |kind: Kind, rules: &[RuleRef]| (kind, Vec::from_iter(rules.iter().map(|rule| rule.index)));
        let found: HashSet<_> = self.findings.iter().map(|finding| key(finding.kind, &finding.rules)).collect();
        other.findings.retain(|finding| !found.contains(&key(finding.kind, &finding.rules)));
        self.findings.append(&mut other.findings);

        let asked: HashSet<_> = self.undecided.iter().map(|question| key(question.kind, &question.rules)).collect();
        let listed = other.undecided.len();
        other.undecided.retain(|question| !asked.contains(&key(question.kind, &question.rules)));
        self.questions.undecided += other.questions.undecided - (listed - other.undecided.len());
        self.questions.decided += other.questions.decided;
        self.undecided.append(&mut other.undecided);

        let place = |rule: &Option<RuleRef>| rule.as_ref().map(|rule| rule.index);
        let skipped: HashSet<_> = self.not_analysed.iter().map(|part| (place(&part.rule), part.span)).collect();
        other.not_analysed.retain(|part| !skipped.contains(&(place(&part.rule), part.span)));
        self.not_analysed.append(&mut other.not_analysed);
        let needed: HashSet<_> = self.host_names.iter().map(|name| (place(&name.rule), name.name.clone())).collect();
        other.host_names.retain(|name| !needed.contains(&(place(&name.rule), name.name.clone())));
        self.host_names.append(&mut other.host_names);

        other.left_out.into_iter().for_each(|(key, count)| *self.left_out.entry(key).or_default() += count);
        self.lacks_files |= other.lacks_files;
        self.set_aside += other.set_aside;
        self.allowances.extend(other.allowances.into_iter().map(|(rule, kinds)| (renumbered[rule], kinds)));
        self.in_doubt.extend(other.in_doubt.iter().map(|&rule| renumbered[rule]));
        self.triggers.extend(other.triggers.iter().map(|&(from, to)| (renumbered[from], renumbered[to])));
        extend_distinct(&mut self.notices, other.notices);
        extend_distinct(&mut self.assumptions, other.assumptions);
        extend_distinct(&mut self.warnings, other.warnings);
        self.queries.append(&mut other.queries);
        self.sort();
    }

    /// Takes in the other's files and rules, and makes it refer to them. Gives the new place of each of its rules.
    fn adopt_rules(&mut self, other: &mut Self) -> Vec<usize> {
        let own: HashMap<_, _> = self.sources.iter().map(|(id, source)| (source.name().to_owned(), id)).collect();
        let mut ids = HashMap::<SourceId, SourceId>::default();
        for (id, source) in other.sources.iter() {
            let same = own.get(source.name()).copied().filter(|&same| self.sources[same].text() == source.text());
            ids.insert(id, same.unwrap_or_else(|| self.sources.add(source.clone())));
        }
        let moved = |span: Span| Span::new(ids[&span.source()], span.bytes());
        let places: HashMap<_, _> = self.rules.iter().map(|rule| (rule.span, rule.index)).collect();
        let adopt = |rule: &RuleRef| {
            places.get(&moved(rule.span)).copied().unwrap_or_else(|| {
                let (index, name) = (self.rules.len(), rule.name.clone());
                self.rules.push(RuleRef { index, name, span: moved(rule.span), focus: moved(rule.focus) });
                index
            })
        };
        let renumbered: Vec<_> = other.rules.iter().map(adopt).collect();

        let named = other.findings.iter_mut().flat_map(|finding| &mut finding.rules);
        let named = named.chain(other.undecided.iter_mut().flat_map(|question| &mut question.rules));
        let named = named.chain(other.not_analysed.iter_mut().flat_map(|part| &mut part.rule));
        for rule in named.chain(other.host_names.iter_mut().flat_map(|name| &mut name.rule)) {
            *rule = self.rules[renumbered[rule.index]].clone();
        }
        let spans = other.not_analysed.iter_mut().map(|part| &mut part.span);
        let spans = spans.chain(other.host_names.iter_mut().map(|name| &mut name.span));
        spans.chain(other.warnings.iter_mut().map(|warning| &mut warning.span)).for_each(|span| *span = moved(*span));
        renumbered
    }
}

fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

//! What a finding is about, as DRL conditions and as a picture.

use std::collections::BTreeMap;

use super::hierarchy::narrower;
use super::meeting::{Side, places};
use super::outline::Base;
use super::spelling::{Speller, grouped};
use crate::model::VarId;
use crate::pattern::{Element, Matcher};
use crate::sets::{Block, Path, Region, Scale};
use crate::value::Type;
use crate::verify::{Axis, Picture};

/// How many alternatives of a region are written out.
const MOST_ALTERNATIVES: usize = 8;
const MOST_ROWS: usize = 16;
const MOST_STRETCHES: usize = 40;

impl Base<'_> {
    pub(super) fn conditions(&self, rule: usize) -> String {
        alternatives(self.ways(rule).map(|way| Speller::new(self, "f", way.elements()).elements(way.elements())))
    }

    /// The conditions under which two rules match one fact.
    pub(super) fn shared_conditions(&self, rules: [usize; 2]) -> String {
        alternatives(places(self.schema, rules.map(|rule| self.ways(rule))).map(|(sides, _)| self.sharing(sides)))
    }

    fn sharing(&self, [(first, ours), (second, theirs)]: [Side<'_>; 2]) -> Vec<String> {
        let (mut a, mut b) = (Speller::new(self, "a", first.elements()), Speller::new(self, "b", second.elements()));
        let is_joined = !theirs.matcher.joins.is_empty() || !theirs.matcher.residue.is_empty();
        a.read.extend((is_joined || b.read.contains(&theirs.matcher.slot)).then_some(ours.matcher.slot));
        b.shared = Some((theirs.matcher.slot, a.slot(ours.matcher.slot)));

        let ty = narrower(self.schema, &ours.pattern.ty, &theirs.pattern.ty).unwrap_or(&ours.pattern.ty);
        let mut tests = ours.pattern.region.clone().intersection(&theirs.pattern.region).constraints(self.schema, ty);
        tests.extend(
            ours.pattern.residue.iter().chain(&theirs.pattern.residue).map(|test| a.expr(test, Some(VarId(0)), 0)),
        );
        tests.extend(a.joins(ours.matcher));
        tests.dedup();
        let is =
            |element: &Element, matcher: &Matcher| matches!(element, Element::Fact(own) if own.slot == matcher.slot);
        let ours = first.elements().iter().map(|element| match is(element, ours.matcher) {
            true => a.bound(ours.matcher.slot, ty, &tests),
            false => a.element(element),
        });
        let theirs = second.elements().iter().filter_map(|element| match is(element, theirs.matcher) {
            true => is_joined.then(|| {
                format!(
                    "{} from {}",
                    Region::pattern(&ty.display(self.schema), &b.joins(theirs.matcher)),
                    b.slot(theirs.matcher.slot)
                )
            }),
            false => Some(b.element(element)),
        });
        ours.chain(theirs).collect()
    }

    /// The blocks of rules of one pattern each, with the last again as the region.
    pub(super) fn picture_of_rules(&self, rules: &[usize], region: &str) -> Option<Picture> {
        let (_, last) = self.sole_pattern(*rules.last()?)?;
        self.picture_with(rules, &last.pattern.ty, (region, last.pattern.region.blocks()))
    }

    pub(super) fn picture_with(&self, rules: &[usize], ty: &Type, (name, region): (&str, &[Block])) -> Option<Picture> {
        let shown = if rules.len() < MOST_ROWS { rules } else { &[] };
        let row = |&rule: &usize| {
            Some((self.program.rules[rule].name.clone(), self.sole_pattern(rule)?.1.pattern.region.blocks()))
        };
        let rows: Option<Vec<_>> = shown.iter().map(row).chain([Some((name.into(), region))]).collect();
        self.picture(ty, rows?)
    }

    pub(super) fn picture_of_sides(&self, rules: [usize; 2], sides: [Side<'_>; 2]) -> Option<Picture> {
        let [a, b] = sides.map(|(_, usage)| usage.pattern);
        let both = a.region.clone().intersection(&b.region);
        let [first, second] = rules.map(|rule| self.program.rules[rule].name.clone());
        let rows = vec![(first, a.region.blocks()), (second, b.region.blocks()), ("both".into(), both.blocks())];
        self.picture(narrower(self.schema, &a.ty, &b.ty)?, rows)
    }

    /// Projects each row onto each field.
    fn picture(&self, ty: &Type, rows: Vec<(String, &[Block])>) -> Option<Picture> {
        let mut by_path = BTreeMap::<&Path, Vec<_>>::new();
        for (path, set) in rows.iter().flat_map(|(_, blocks)| *blocks).flat_map(Block::sets) {
            by_path.entry(path).or_default().push(set);
        }
        let axes = by_path.into_iter().filter_map(|(path, sets)| {
            let mut stretches: Vec<_> = Scale::new(&sets).stretches().collect();
            let row = |stretch: &_| {
                let accepts = |block: &Block| block.get(path).is_none_or(|set| set.intersects(stretch));
                rows.iter().map(|(_, blocks)| blocks.iter().any(accepts)).collect::<Vec<_>>()
            };
            // Between the strings that rules name lie others, which nobody needs to see.
            let is_named = |stretch: &_| sets.iter().any(|set| set.intersects(stretch));
            stretches.retain(|stretch| is_named(stretch) || stretch.domain().ranks().is_some() && !stretch.has_null());
            let columns: Vec<_> = stretches.iter().map(row).collect();
            (stretches.len() <= MOST_STRETCHES).then(|| Axis {
                field: path.spell(self.schema, ty),
                stretches: stretches.iter().map(|stretch| stretch.label()).collect(),
                accepts: (0..rows.len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect(),
            })
        });
        let axes: Vec<_> = axes.collect();
        (!axes.is_empty()).then(|| Picture { rows: rows.into_iter().map(|(name, _)| name).collect(), axes })
    }
}

fn alternatives(ways: impl Iterator<Item = Vec<String>>) -> String {
    let mut ways: Vec<_> = ways.take(MOST_ALTERNATIVES + 1).collect();
    let more = if ways.len() > MOST_ALTERNATIVES { "\n// and more alternatives" } else { "" };
    ways.truncate(MOST_ALTERNATIVES);
    ways.dedup();
    match &ways[..] {
        [only] => only.join("\n") + more,
        _ => ways.iter().map(|way| grouped(way)).collect::<Vec<_>>().join("\nor ") + more,
    }
}

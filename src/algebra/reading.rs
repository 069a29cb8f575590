//! Getting sets from the normal form of a rule, or of conditions given as text.

use std::sync::Arc;

use super::{PatternSet, RuleSet};
use crate::diag::Span;
use crate::model::{Expr, ExprKind, Literal};
use crate::network::Network;
use crate::pattern::{Branch, Element, Matcher};
use crate::sets::Region;
use crate::value::{Schema, Type};
use crate::{LoadError, RuleBase, Source};

/// Why conditions give no set.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetError {
    /// The text has a syntax or type error.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The rule base has no rule of this name.
    #[error("there is no rule named {0:?}")]
    NoSuchRule(String),
    /// This part of the conditions is more than tests of fields against constants.
    #[error("`{0}` is not a set: only patterns that test fields against constants are")]
    NotASet(String),
}

type Result<T> = std::result::Result<T, SetError>;

impl PatternSet {
    /// The facts that one pattern matches, or several joined by `or`. Names are read as in the rule base's last source.
    ///
    /// # Errors
    /// If the text is not well formed, or is more than that.
    pub fn parse(rules: &RuleBase, patterns: &str) -> Result<Self> {
        let loaded = with_conditions(rules, patterns)?;
        let reader = Reader::new(&loaded);
        loaded.network().form.rules[0].branches.iter().try_fold(Self::empty(&reader.schema), |union, branch| {
            match &branch.elements[..] {
                [Element::Fact(matcher)] => Ok(union.union(&reader.pattern(matcher)?)),
                [Element::Test(Expr { kind: ExprKind::Literal(Literal::Bool(false)), .. })] => Ok(union),
                _ => Err(SetError::NotASet(patterns.into())),
            }
        })
    }

    /// The facts that each pattern of a rule matches, outside `not` and `exists`, branch by branch.
    ///
    /// # Errors
    /// If there is no such rule, or a pattern is no set.
    pub fn of_rule(rules: &RuleBase, name: &str) -> Result<Vec<Self>> {
        let reader = Reader::new(rules);
        let elements = branches(rules, name)?.iter().flat_map(|branch| &branch.elements);
        elements
            .filter_map(
                |element| if let Element::Fact(matcher) = element { Some(reader.pattern(matcher)) } else { None },
            )
            .collect()
    }
}

impl RuleSet {
    /// The memories in which conditions hold: patterns under `and`, `or`, `not` and `exists`.
    ///
    /// # Errors
    /// If the text is not well formed, or is more than that.
    pub fn parse(rules: &RuleBase, conditions: &str) -> Result<Self> {
        Self::of_rule(&with_conditions(rules, conditions)?, NAME)
    }

    /// The memories in which a rule has a match.
    ///
    /// # Errors
    /// If there is no such rule, or one of its conditions is no set.
    pub fn of_rule(rules: &RuleBase, name: &str) -> Result<Self> {
        Reader::new(rules).any(branches(rules, name)?.iter().map(|branch| &branch.elements))
    }
}

const NAME: &str = "conditions";

fn branches<'a>(rules: &'a RuleBase, name: &str) -> Result<&'a [Branch]> {
    let place = rules.rule_names().position(|own| own == name).ok_or_else(|| SetError::NoSuchRule(name.into()))?;
    Ok(&rules.network().form.rules[place].branches)
}

/// The same declarations, with one rule in place of all others.
fn with_conditions(rules: &RuleBase, conditions: &str) -> Result<RuleBase> {
    let Network { sources, program, .. } = &**rules.network();
    let mut texts: Vec<_> = sources
        .iter()
        .map(|(id, source)| {
            let (mut kept, mut from) = (String::new(), 0);
            for span in program.rules.iter().map(|rule| rule.span).filter(|span| span.source() == id) {
                kept += source.text().get(from..span.bytes().start).unwrap_or_default();
                from = span.bytes().end;
            }
            kept + &source.text()[from..]
        })
        .collect();
    let last = texts.pop().unwrap_or_default() + &format!("\nrule \"{NAME}\" when\n{conditions}\nthen end\n");
    let texts = texts.into_iter().chain([last]).map(|text| Source::new(NAME, text));
    let loaded = RuleBase::builder().sources(texts).unverified().build()?;
    if loaded.rule_names().len() == 1 { Ok(loaded) } else { Err(SetError::NotASet(conditions.into())) }
}

struct Reader<'a> {
    network: &'a Network,
    schema: Arc<Schema>,
}

impl<'a> Reader<'a> {
    fn new(rules: &'a RuleBase) -> Self {
        Self { network: rules.network(), schema: Arc::new(rules.network().program.schema.clone()) }
    }

    fn refusal(&self, span: Span) -> SetError {
        SetError::NotASet(self.network.sources.text(span).into())
    }

    fn pattern(&self, matcher: &Matcher) -> Result<PatternSet> {
        let pattern = &self.network.form[matcher.pattern];
        let (&Type::Record(ty), [], []) = (&pattern.ty, &matcher.joins[..], &matcher.residue[..]) else {
            return Err(self.refusal(matcher.span));
        };
        let facts = PatternSet::new(&self.schema, ty, &pattern.region);
        pattern.residue.iter().try_fold(facts, |facts, test| Ok(facts.intersection(&self.instances(test)?)))
    }

    /// The facts that pass a test of their class.
    fn instances(&self, test: &Expr) -> Result<PatternSet> {
        match &test.kind {
            ExprKind::Not(inner) => Ok(self.instances(inner)?.complement()),
            ExprKind::InstanceOf(of, Type::Record(ty)) if matches!(of.kind, ExprKind::Var(_)) => {
                Ok(PatternSet::new(&self.schema, *ty, &Region::full()))
            }
            _ => Err(self.refusal(test.span)),
        }
    }

    fn any<'e>(&self, mut branches: impl Iterator<Item = &'e Vec<Element>>) -> Result<RuleSet> {
        branches.try_fold(RuleSet::constant(&self.schema, false), |any, elements| {
            let all = RuleSet::constant(&self.schema, true);
            Ok(any.union(
                &elements
                    .iter()
                    .try_fold(all, |all, element| self.element(element).map(|own| all.intersection(&own)))?,
            ))
        })
    }

    fn element(&self, element: &Element) -> Result<RuleSet> {
        match element {
            Element::Fact(matcher) => Ok(RuleSet::having(&self.schema, &self.pattern(matcher)?)),
            Element::Exists(branches) => self.any(branches.iter()),
            Element::Not(branches) => Ok(self.any(branches.iter())?.complement()),
            Element::Test(Expr { kind: ExprKind::Literal(Literal::Bool(holds)), .. }) => {
                Ok(RuleSet::constant(&self.schema, *holds))
            }
            Element::Test(expr) | Element::From { source: expr, .. } => Err(self.refusal(expr.span)),
            Element::Accumulate { .. } => Err(SetError::NotASet("accumulate".into())),
            Element::Call { query, .. } => Err(SetError::NotASet(
                self.network.program.queries[self.network.form[*query].query.0 as usize].name.clone(),
            )),
        }
    }
}

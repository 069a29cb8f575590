//! The bodies of rules, queries and functions.

use std::mem::take;

use super::Checker;
use super::attributes::Settings;
use super::body::{Dialect, Owner};
use super::declarations::MOST_ANCESTORS;
use super::definitions::File;
use crate::diag::Diagnostic;
use crate::model::{Annotation, Condition, Gist, Rule, Variable};
use crate::syntax::Reader;
use crate::syntax::ast::{self, Item};
use crate::value::Type;

impl<'s> Checker<'s> {
    pub(super) fn bodies(&mut self, files: &[File<'s>]) {
        let (mut functions, mut queries) = (0.., 0..);
        self.close_declarations();
        self.program.rules.reserve(self.packages.iter().map(|package| package.rules.len()).sum());
        for file in files {
            self.package = file.package;
            let mut defaults = Settings::default();
            for item in file.items {
                if let Item::Attribute(attribute) = item {
                    self.set(&mut defaults, attribute);
                    self.close_item(item);
                }
            }
            for item in file.items {
                match item {
                    Item::Function(function) => self.function(functions.next().unwrap_or_default(), function),
                    Item::Query(query) => self.query(queries.next().unwrap_or_default(), query),
                    Item::Rule(rule) => self.rule(rule, defaults.clone()),
                    _ => {}
                }
                self.close_item(item);
            }
        }
    }

    fn declare_parameters(&mut self, parameters: &[ast::Parameter<'s>], variables: Vec<Variable>) {
        for (parameter, variable) in parameters.iter().zip(variables) {
            self.declare(parameter.name, variable.ty);
        }
    }

    fn function(&mut self, place: usize, syntax: &'s ast::Function<'s>) {
        self.begin(Owner::Function, Dialect::Java);
        self.declare_parameters(&syntax.parameters, self.program.functions[place].variables.clone());
        let returns = self.program.functions[place].returns.clone();
        let body = self.routine(&syntax.body, returns, syntax.name.span);
        let function = &mut self.program.functions[place];
        (function.body, function.variables) = (body, take(&mut self.body.variables));
    }

    fn query(&mut self, place: usize, syntax: &'s ast::Query<'s>) {
        self.begin(Owner::Query(syntax.parameters.len()), Dialect::Condition);
        self.declare_parameters(&syntax.parameters, self.program.queries[place].variables.clone());
        let mark = self.body.scope.mark();
        let condition = self.conjunction(&syntax.conditions);
        let query = &mut self.program.queries[place];
        query.columns = self.body.scope.since(mark).map(|(_, variable)| variable).collect();
        query.columns.sort_unstable();
        query.columns.dedup();
        (query.condition, query.variables) = (condition, take(&mut self.body.variables));
    }

    fn rule(&mut self, syntax: &'s ast::Rule<'s>, mut settings: Settings<'s>) {
        let header = &syntax.header;
        self.begin(Owner::Rule(header.name), Dialect::Condition);
        header.attributes.iter().for_each(|attribute| self.set(&mut settings, attribute));
        self.body.action_dialect = settings.dialect;
        let (mut conditions, ancestors) = (Vec::new(), self.ancestors(syntax));
        for &rule in ancestors.iter().rev().chain([&syntax]) {
            let written = self.read_part(rule, Reader::conditions);
            conditions.reserve_exact(written.len());
            self.outermost_conditions(&written, &mut conditions);
        }
        let dialect = settings.dialect;
        let attributes = self.attributes(settings, &mut conditions);

        self.body.dialect = dialect;
        let written = self.read_part(syntax, Reader::action);
        let mut action = self.routine(&written.statements, Type::Void, syntax.action_span);
        self.complete_changes(&mut action);
        self.add_named_actions(&mut action, written.named, &ancestors);
        action.shrink_to_fit();
        let annotations = header.annotations.iter().map(|annotation| self.rule_annotation(annotation)).collect();
        self.program.rules.push(Rule {
            name: header.name.plain().into_owned(),
            attributes,
            annotations,
            variables: self.body.take_variables(),
            condition: Condition::And(conditions),
            gist: Gist::of(&action),
            action,
            span: syntax.span,
            name_span: header.name.span,
            condition_span: syntax.condition_span,
        });
    }

    pub(super) fn read_part<T>(
        &mut self,
        rule: &ast::Rule<'s>,
        read: fn(&mut Reader<'s>, &ast::Rule<'s>, &mut Vec<Diagnostic>) -> T,
    ) -> T {
        let reader = self.readers.get_mut(&rule.span.source()).expect("every source has a reader");
        let mark = self.diagnostics.len();
        let part = read(reader, rule, &mut self.diagnostics);
        self.note_unparsed(mark);
        part
    }

    /// The rules that this one extends, nearest first.
    fn ancestors(&mut self, rule: &'s ast::Rule<'s>) -> Vec<&'s ast::Rule<'s>> {
        let Some(parent) = rule.header.parent else { return Vec::new() };
        let parent_of = |child: &&'s ast::Rule<'s>| self.package().rules.get(&child.header.parent?.plain()).copied();
        let line: Vec<_> = std::iter::successors(parent_of(&rule), parent_of).take(MOST_ANCESTORS + 1).collect();
        self.body.is_damaged = line.last().is_none_or(|oldest| oldest.header.parent.is_some());
        if line.is_empty() {
            let name = parent.plain();
            let error = Diagnostic::error("unknown-rule", parent.span, format!("there is no rule `{name}`"));
            let rules = |this: &Self| this.package().rules.keys().map(|name| name.to_string()).collect();
            self.unknown(error.with_help("a rule can extend only one of its own package"), &name, rules);
        } else if line.len() > MOST_ANCESTORS {
            self.bad_ancestry("rule", parent, line.iter().any(|&ancestor| std::ptr::eq(ancestor, rule)));
            return Vec::new();
        }
        line
    }

    fn rule_annotation(&mut self, annotation: &ast::Annotation<'s>) -> Annotation {
        let ast::Annotation { name, text, span } = *annotation;
        if matches!(name, "Propagation" | "Eager" | "activationListener" | "Direct" | "Defeasible" | "Defeats") {
            self.unsupported(span, &format!("`@{name}`, which changes how a rule is evaluated,"), "remove it");
        }
        Annotation { name: name.into(), text: text.into(), span }
    }
}

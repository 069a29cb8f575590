//! Packages and what they define: imports, globals, and the signatures of functions and queries.

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Checker;
use crate::model::{Condition, Function, FunctionId, Global, GlobalId, Query, QueryId, Variable};
use crate::syntax::ast::{self, Item};
use crate::value::{Type, TypeId};

pub(super) struct File<'s> {
    pub(super) package: usize,
    pub(super) items: &'s [Item<'s>],
}

/// As in Drools, the files of a package share its imports.
#[derive(Default)]
pub(super) struct Package<'s> {
    pub(super) name: String,
    pub(super) types: HashMap<String, TypeId>,
    /// Qualified names by their last part.
    pub(super) imports: HashMap<String, String>,
    /// What comes before each `.*`.
    pub(super) wildcards: IndexSet<String>,
    /// For `import static` and `import function`: the class, and the member unless it is `*`.
    pub(super) member_imports: IndexSet<(String, Option<String>)>,
    pub(super) functions: HashMap<&'s str, Vec<FunctionId>>,
    pub(super) queries: HashMap<Cow<'s, str>, QueryId>,
    pub(super) rules: HashMap<Cow<'s, str>, &'s ast::Rule<'s>>,
}

impl<'s> Checker<'s> {
    pub(super) fn package(&self) -> &Package<'s> {
        &self.packages[self.package]
    }

    pub(super) fn package_named(&self, name: &str) -> Option<&Package<'s>> {
        self.package_names.get(name).map(|&place| &self.packages[place])
    }

    /// Finds a file's package, and notes all that needs no types.
    pub(super) fn open(&mut self, items: &'s [Item<'s>]) -> File<'s> {
        let mut names = items.iter().filter_map(|item| if let Item::Package(name) = item { Some(name) } else { None });
        let name = names.next().map(|name| name.plain().into_owned()).unwrap_or_default();
        for other in names.filter(|other| other.plain() != name) {
            self.error("syntax", other.span, "a file has only one package", "move what follows to a file of its own");
        }
        self.package = *self.package_names.entry(name.clone()).or_insert_with(|| {
            self.packages.push(Package { name, ..Package::default() });
            self.packages.len() - 1
        });
        for item in items {
            match item {
                Item::Import { name, is_member, is_wildcard } => self.import(&name.plain(), *is_member, *is_wildcard),
                Item::Rule(rule) => self.name_rule(rule),
                Item::Unit(name) => drop(self.unsupported(name.span, "a rule unit", "match facts with patterns")),
                Item::Opaque(what, span) => drop(self.unsupported(*span, what, "remove it")),
                Item::Error(name) => drop(self.unreadable.insert(name.text.trim_matches(['"', '\'']))),
                _ => {}
            }
        }
        File { package: self.package, items }
    }

    pub(super) fn import(&mut self, name: &str, is_member: bool, is_wildcard: bool) {
        let package = &mut self.packages[self.package];
        let (owner, last) = name.rsplit_once('.').unwrap_or(("", name));
        match (is_member, is_wildcard) {
            (false, false) => drop(package.imports.insert(last.into(), name.into())),
            (false, true) => _ = package.wildcards.insert(name.into()),
            (true, false) => _ = package.member_imports.insert((owner.into(), Some(last.into()))),
            (true, true) => _ = package.member_imports.insert((name.into(), None)),
        }
    }

    fn name_rule(&mut self, rule: &'s ast::Rule<'s>) {
        let name = rule.header.name;
        let first = *self.packages[self.package].rules.entry(name.plain()).or_insert(rule);
        if !std::ptr::eq(first, rule) {
            self.duplicate("a rule", &name.plain(), name.span, Some(first.header.name.span));
        }
    }

    /// Gives functions and queries their ids in source order, which is how [`Checker::bodies`] finds them again.
    pub(super) fn define_signatures(&mut self, files: &[File<'s>]) {
        for file in files {
            self.package = file.package;
            for item in file.items {
                match item {
                    Item::Global(ty, name) => self.define_global(ty, *name),
                    Item::Function(function) => self.define_function(function),
                    Item::Query(query) => self.define_query(query),
                    _ => {}
                }
            }
        }
    }

    /// Files may repeat a global, so long as they agree on its type.
    fn define_global(&mut self, ty: &ast::Type<'s>, name: ast::Name<'s>) {
        let ty = self.value_type(ty);
        let Some(first) = self.globals.get(name.text).map(|id| &self.program.globals[id.0 as usize]) else {
            self.globals.insert(name.text, GlobalId(self.program.globals.len() as u32));
            return self.program.globals.push(Global { name: name.text.into(), ty, span: name.span });
        };
        if !self.fits(&first.ty, &ty) || !self.fits(&ty, &first.ty) {
            self.duplicate("a global of another type", name.text, name.span, Some(first.span));
        }
    }

    fn define_function(&mut self, function: &'s ast::Function<'s>) {
        let ast::Function { name, span, .. } = *function;
        let variables = self.parameters(&function.parameters);
        let returns = function.returns.as_ref().map_or(Type::Void, |ty| self.resolve_type(ty));
        let is_alike = |other: &&Function| other.variables.iter().map(|v| &v.ty).eq(variables.iter().map(|v| &v.ty));
        let overloads = self.package().functions.get(name.text).into_iter().flatten();
        if let Some(first) = overloads.map(|id| &self.program.functions[id.0 as usize]).find(is_alike) {
            self.duplicate("a function", name.text, name.span, Some(first.span));
        }
        let id = FunctionId(self.program.functions.len() as u32);
        self.packages[self.package].functions.entry(name.text).or_default().push(id);
        let (name, parameters) = (name.text.into(), variables.len());
        self.program.functions.push(Function {
            name,
            parameters,
            variables,
            returns,
            body: Vec::new(),
            native: None,
            span,
        });
    }

    fn define_query(&mut self, query: &'s ast::Query<'s>) {
        let (name, variables) = (query.name.plain(), self.parameters(&query.parameters));
        let id = QueryId(self.program.queries.len() as u32);
        if let Some(first) = self.packages[self.package].queries.insert(name.clone(), id) {
            self.duplicate("a query", &name, query.name.span, Some(self.program.queries[first.0 as usize].span));
        }
        self.program.queries.push(Query {
            name: name.into_owned(),
            parameters: variables.len(),
            variables,
            columns: Vec::new(),
            condition: Condition::And(Vec::new()),
            span: query.span,
        });
    }

    fn parameters(&mut self, parameters: &[ast::Parameter<'s>]) -> Vec<Variable> {
        let variable = |ast::Parameter { ty, name }: &ast::Parameter<'s>| {
            let ty = ty.as_ref().map_or(Type::OBJECT, |ty| self.value_type(ty));
            Variable { name: Some(name.text.into()), ty, span: name.span }
        };
        parameters.iter().map(variable).collect()
    }

    /// The classes that `import static` or `import function` may take this member from.
    pub(super) fn member_owners(&self, member: &str) -> impl Iterator<Item = &str> {
        let imports = self.package().member_imports.iter();
        imports.filter(move |(_, name)| name.as_deref().is_none_or(|name| name == member)).map(|(owner, _)| &**owner)
    }

    /// The package's functions of this name, or else those imported from another package.
    pub(super) fn functions_named(&self, name: &str) -> &[FunctionId] {
        // Drools puts each function into a class of its own, so an import reads `package.Name.name`.
        let packages = self
            .member_owners(name)
            .filter_map(|owner| self.package_named(owner).or_else(|| self.package_named(owner.rsplit_once('.')?.0)));
        let mut packages = std::iter::once(self.package()).chain(packages);
        packages.find_map(|package| package.functions.get(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn query_named(&self, name: &str) -> Option<QueryId> {
        let own = self.package();
        let qualified = |name: &str| {
            let (package, name) = name.rsplit_once('.')?;
            self.package_named(package)?.queries.get(name)
        };
        let by_wildcard = || own.wildcards.iter().find_map(|package| self.package_named(package)?.queries.get(name));
        let imported = || qualified(own.imports.get(name).map_or(name, String::as_str));
        own.queries.get(name).or_else(imported).or_else(by_wildcard).copied()
    }
}

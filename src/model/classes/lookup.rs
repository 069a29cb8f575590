//! Java's rules for what a name means, and for what a class inherits and overrides.

use std::iter::successors;

use indexmap::IndexSet;

use super::{ClassId, ClassKind, Classes, MemberId, Method, Plain, TypeName};

/// A longer line of superclasses is cut. That also ends one that runs in a circle.
const MOST_SUPERCLASSES: usize = 48;

impl Classes {
    /// Finds the supertypes of every class. It may be done again after more have been added.
    pub(crate) fn link(&mut self) {
        self.classes.iter_mut().for_each(|class| class.children.clear());
        for id in self.ids() {
            let is_interface = |found: &ClassId| self[*found].kind == ClassKind::Interface;
            let find = |ty: &TypeName| self.resolve(self[id].outer, self[id].at.file, &ty.name);
            let superclass = self[id].extends.as_ref().and_then(find).filter(|found| !is_interface(found));
            let interfaces = self[id].implements.iter().filter_map(find).filter(is_interface).collect();
            let is_sound = |&parent: &ClassId| self.superclasses(parent).all(|ancestor| ancestor != id);
            (self[id].superclass, self[id].interfaces) = (superclass.filter(is_sound), interfaces);
        }
        for id in self.ids() {
            if self.superclasses(id).count() > MOST_SUPERCLASSES {
                self[id].superclass = None;
            }
            for parent in self.parents(id).collect::<Vec<_>>() {
                self[parent].children.push(id);
            }
        }
    }

    fn parents(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        self[id].superclass.into_iter().chain(self[id].interfaces.iter().copied())
    }

    /// The class itself, then its superclass, and so on.
    pub(crate) fn superclasses(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(id), |&id| self[id].superclass).take(MOST_SUPERCLASSES + 1)
    }

    /// The class itself, then the one that it is nested in, and so on.
    pub(crate) fn enclosing(&self, id: Option<ClassId>) -> impl Iterator<Item = ClassId> {
        successors(id, |&id| self[id].outer)
    }

    /// The class and all its supertypes, in the order in which a member is looked for.
    pub(crate) fn lineage(&self, id: ClassId) -> IndexSet<ClassId> {
        closure(self.superclasses(id).collect(), |id| &self[id].interfaces)
    }

    /// The class and all its subtypes.
    pub(crate) fn progeny(&self, id: ClassId) -> IndexSet<ClassId> {
        closure([id].into(), |id| &self[id].children)
    }

    /// The classes that a value of the type can have been made as.
    pub(crate) fn instantiable(&self, id: ClassId) -> Vec<ClassId> {
        self.progeny(id).into_iter().filter(|&id| !self[id].is_abstract()).collect()
    }

    /// The name of a superclass that is not described here, and so may have any members.
    pub(crate) fn missing_superclass(&self, id: ClassId) -> Option<&str> {
        self[self.superclasses(id).last()?].extends.as_ref().map(|ty| ty.name.as_str()).filter(|&name| name != "Object")
    }

    /// Whether all its members are described here. A concrete class spells out those of its interfaces.
    pub(crate) fn is_complete(&self, id: ClassId) -> bool {
        let is_marker = |ty: &&TypeName| matches!(ty.name.rsplit('.').next(), Some("Serializable" | "Cloneable"));
        let is_whole = |&own: &ClassId| {
            self[own].implements.iter().filter(|ty| !is_marker(ty)).count() <= self[own].interfaces.len()
        };
        self.missing_superclass(id).is_none() && (!self[id].is_abstract() || self.lineage(id).iter().all(is_whole))
    }

    /// A type that is written in a class, spelt so that it means the same in any file.
    pub(crate) fn qualified_type(&self, within: ClassId, ty: &TypeName) -> TypeName {
        let file = self[within].at.file;
        let class = self.resolve(Some(within), file, &ty.name).map(|class| &self[class].qualified);
        let name = class.or_else(|| self.import_of(file, &ty.name)).unwrap_or(&ty.name);
        let arguments = ty.arguments.iter().map(|argument| self.qualified_type(within, argument)).collect();
        TypeName { name: name.clone(), arguments, ..*ty }
    }

    fn import_of(&self, file: usize, simple: &str) -> Option<&String> {
        let single = self.files[file].imports.iter().filter(|import| !import.is_wildcard);
        single.map(|import| &import.name).find(|name| name.rsplit('.').next() == Some(simple))
    }

    /// The class that a simple or dotted name means in a file, or within a class of it.
    pub(crate) fn resolve(&self, within: Option<ClassId>, file: usize, name: &str) -> Option<ClassId> {
        let imports = &self.files[file].imports;
        self.resolve_with(name, |first| {
            if let Some(nested) = self.enclosing(within).find_map(|outer| self.nested(outer, first)) {
                return Some(nested);
            }
            if let Some(qualified) = self.import_of(file, first) {
                return self.named(qualified);
            }
            let wildcards = imports.iter().filter(|import| import.is_wildcard).map(|import| &import.name);
            [&self.files[file].package].into_iter().chain(wildcards).find_map(|package| self.member_of(package, first))
        })
    }

    /// Follows a dotted name from the class that `simple` finds for its first word, or else takes it as qualified.
    pub(crate) fn resolve_with(&self, name: &str, simple: impl FnOnce(&str) -> Option<ClassId>) -> Option<ClassId> {
        let mut words = name.split('.');
        match simple(words.next()?) {
            Some(outer) => words.try_fold(outer, |outer, word| self.nested(outer, word)),
            None => self.named(name).filter(|_| name.contains('.')),
        }
    }

    /// A class of a package, or one that is nested in the class of that name.
    pub(crate) fn member_of(&self, package: &str, name: &str) -> Option<ClassId> {
        if package.is_empty() { self.named(name) } else { self.named(&format!("{package}.{name}")) }
    }

    fn nested(&self, outer: ClassId, name: &str) -> Option<ClassId> {
        self.lineage(outer).into_iter().find_map(|owner| self.member_of(&self[owner].qualified, name))
    }

    /// The field of that name that the class declares or inherits.
    pub(crate) fn field_named(&self, id: ClassId, name: &str) -> Option<MemberId> {
        let own = |owner: ClassId| Some((owner, self[owner].fields.iter().position(|field| field.name == name)?));
        own(id).or_else(|| self.lineage(id).into_iter().find_map(own))
    }

    /// The field of each object that the name means within the class.
    pub(crate) fn instance_field(&self, id: ClassId, name: &str) -> Option<MemberId> {
        self.field_named(id, name).filter(|&field| !self.field(field).is_static)
    }

    /// The field that a method returns, if it does nothing else.
    pub(crate) fn returned_field(&self, method: MemberId) -> Option<MemberId> {
        let Some(Plain::Returns(name)) = &self.method(method).plain else { return None };
        self.instance_field(method.0, name)
    }

    /// The methods that the class declares or inherits, nearest first, with those that they override.
    pub(crate) fn all_methods(&self, id: ClassId) -> impl Iterator<Item = MemberId> {
        self.lineage(id).into_iter().flat_map(|owner| (0..self[owner].methods.len()).map(move |place| (owner, place)))
    }

    /// The overloads of a name, each as the nearest class declares it.
    pub(crate) fn methods_named(&self, id: ClassId, name: &str) -> Vec<MemberId> {
        let mut found = Vec::new();
        for method in self.all_methods(id).filter(|&method| self.method(method).name == name) {
            if !found.iter().any(|&nearer| overrides(self.method(nearer), self.method(method))) {
                found.push(method);
            }
        }
        found
    }

    /// What a call of the method runs for an object of exactly this class. It may have no body.
    pub(crate) fn implementation(&self, id: ClassId, called: MemberId) -> MemberId {
        let method = self.method(called);
        if method.is_static || method.is_private {
            return called;
        }
        let candidates = self.all_methods(id).filter(|&other| overrides(self.method(other), method));
        let runs = |&other: &MemberId| self.method(other).body.is_some() || self[other.0].kind != ClassKind::Interface;
        candidates
            .filter(runs)
            .reduce(|best, other| if self.refines(other.0, best.0) { other } else { best })
            .unwrap_or(called)
    }

    /// Whether the first interface's default methods win over those of the second.
    fn refines(&self, one: ClassId, other: ClassId) -> bool {
        one != other && self[other].kind == ClassKind::Interface && self.lineage(one).contains(&other)
    }
}

/// Whether the first method replaces the second, if its class extends that of the second.
fn overrides(method: &Method, inherited: &Method) -> bool {
    fn erased(ty: &TypeName) -> (Option<&str>, usize) {
        (ty.name.rsplit('.').next(), ty.dimensions)
    }
    let mut pairs = method.parameters.iter().zip(&inherited.parameters);
    (&method.name, method.parameters.len()) == (&inherited.name, inherited.parameters.len())
        && pairs.all(|(own, theirs)| theirs.ty.variable.is_some() || erased(&own.ty) == erased(&theirs.ty))
}

/// Adds all that can be reached, breadth first.
fn closure<'a>(mut found: IndexSet<ClassId>, next: impl Fn(ClassId) -> &'a [ClassId]) -> IndexSet<ClassId> {
    let mut place = 0;
    while let Some(&id) = found.get_index(place) {
        found.extend(next(id));
        place += 1;
    }
    found
}

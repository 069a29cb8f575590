//! Carrying out commands.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::error::{Checked, Excerpt, Problem, blame, not_text, problem};
use super::flat::Command;
use super::json::{Json, Member};
use super::mould::{Moulds, Order};
use super::names::{Name, Names};
use super::{ScriptError, lines};
use crate::api::{FactHandle, Rows, Session};
use crate::diag::{Remarks, Severity};
use crate::network::Network;
use crate::runtime::RunError;
use crate::value::{FieldId, RecordId, Type, TypeId, Value, hint};

#[derive(Clone, Copy)]
enum Verb {
    Insert,
    Delete,
    Modify,
    Fire,
    Global,
    Focus,
    Query,
}

/// Each verb, with its key and the other keys that it takes.
const VERBS: [(Verb, &str, &[&str]); 7] = [
    (Verb::Insert, "insert", &["fields", "as"]),
    (Verb::Delete, "delete", &[]),
    (Verb::Modify, "modify", &["fields"]),
    (Verb::Fire, "fire", &[]),
    (Verb::Global, "global", &["value"]),
    (Verb::Focus, "focus", &[]),
    (Verb::Query, "query", &["args"]),
];

/// Plays scripts and files of facts on a session, and remembers the names that they give to facts.
pub struct Player<'s> {
    session: &'s mut Session,
    pub(super) network: Arc<Network>,
    names: Names,
    types: HashMap<String, TypeId>,
    moulds: Moulds,
    answers: Vec<(String, Rows)>,
    warnings: Vec<Remarks>,
}

impl fmt::Debug for Player<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player").field("session", &self.session).finish_non_exhaustive()
    }
}

/// What a command could not do, although that is no reason to stop.
type Shrug<'a> = Option<Box<Problem<'a>>>;

impl<'s> Player<'s> {
    /// Starts with no fact named.
    pub fn new(session: &'s mut Session) -> Self {
        let network = Arc::clone(&session.engine.network);
        Self {
            session,
            network,
            names: Names::default(),
            types: HashMap::new(),
            moulds: Moulds::default(),
            answers: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Names a fact, as `as` does in a script.
    pub fn set_name(&mut self, name: &str, fact: FactHandle) {
        self.names.give(Name::new(name), fact);
    }

    /// The names that have been given, in no order. Their facts may be gone.
    pub fn names(&self) -> impl Iterator<Item = (&str, FactHandle)> {
        self.names.iter()
    }

    /// The queries that have been asked, each with its rows.
    pub fn answers(&self) -> &[(String, Rows)] {
        &self.answers
    }

    /// The first few commands that had no effect, such as a change to a fact that a rule had deleted.
    pub fn warnings(&self) -> &[Remarks] {
        &self.warnings
    }

    /// Plays a script as it is read. Messages call it by `name`.
    ///
    /// # Errors
    /// At the first command that is malformed or fails.
    pub fn play(&mut self, name: &str, mut script: impl Read) -> Result<(), ScriptError> {
        self.play_from(name, &mut script)
    }

    fn play_from(&mut self, name: &str, script: &mut dyn Read) -> Result<(), ScriptError> {
        const MOST_WARNINGS: usize = 10;
        let mut lines_before = 0;
        lines::each_run(script, |text, damage| {
            if let Some(offset) = damage {
                return Err(Excerpt { name, lines_before, text }.error(*not_text(text, offset)));
            }
            let (mut rest, mut command) = (text, Command::default());
            while !rest.is_empty() {
                let moulded = self.carry_out_moulded(rest);
                if let Ok(Some(length)) = moulded {
                    (rest, lines_before) = (&rest[length..], lines_before + 1);
                    continue;
                }
                let (line, read) = command.read_line(rest);
                let excerpt = Excerpt { name, lines_before, text: line };
                let shrug = read.and_then(|()| match moulded {
                    Ok(_) => self.carry_out(line, &command),
                    Err(error) if command.members.is_empty() => Err(blame(line, error)),
                    Err(error) => Err(blame(sort_members(&command.members)?.1.0, error)),
                });
                let shrug = shrug.map_err(|problem| excerpt.error(*problem))?;
                if let Some(Problem::At(part, message)) =
                    shrug.filter(|_| self.warnings.len() < MOST_WARNINGS).map(|shrug| *shrug)
                {
                    self.warnings.push(excerpt.remark(Severity::Warning, part, message));
                }
                (rest, lines_before) = (&rest[line.len()..], lines_before + 1);
            }
            Ok(())
        })
    }

    /// Carries out the first line of a text and returns its length, if it fits a mould and names a fact that is there.
    #[inline(always)]
    fn carry_out_moulded(&mut self, text: &str) -> Result<Option<usize>, RunError> {
        let Self { session, network, names, moulds, .. } = self;
        session.engine.begin()?;
        let Some(cast) = moulds.cast(text, &mut session.engine.state.machine, &network.program.schema) else {
            return Ok(None);
        };
        match cast.order {
            Order::Insert(ty) => {
                let handle = insert(session, ty, &moulds.fields)?;
                if let Some(name) = cast.name {
                    names.give(name, handle);
                }
            }
            Order::Delete => {
                let Some((handle, _)) = named(session, names, cast.name) else { return Ok(None) };
                session.engine.delete(handle.key);
            }
            Order::Modify(ty) => match named(session, names, cast.name) {
                Some((handle, record)) if session.engine.state.machine.heap.type_of(record) == ty => {
                    session.write(handle, &moulds.fields)?;
                }
                _ => return Ok(None),
            },
            Order::Fire(most) => _ = session.fire(most)?,
        }
        Ok(Some(cast.length))
    }

    fn carry_out<'a>(&mut self, line: &'a str, command: &Command<'a>) -> Checked<'a, Shrug<'a>> {
        if command.members.is_empty() {
            return Ok(None);
        }
        let (verb, subject, [first, second]) = sort_members(&command.members)?;
        let learn = |this: &mut Self, order, name| {
            this.moulds.learn(&this.network.program.schema, line, command, order, name);
        };
        match verb {
            Verb::Insert => {
                let handle = self.insert(subject, &command.fields)?;
                if let Some(name) = second {
                    self.set_name(&name.text()?, handle);
                }
                self.type_of(handle).into_iter().for_each(|ty| learn(self, Order::Insert(ty), second));
            }
            // As in Drools, deleting twice is harmless.
            Verb::Delete => match self.session.delete(self.handle(subject)?) {
                Ok(()) | Err(RunError::NoSuchFact) => learn(self, Order::Delete, Some(subject)),
                Err(error) => return Err(blame(subject.0, error)),
            },
            Verb::Modify => {
                let handle = self.handle(subject)?;
                let Some(ty) = self.type_of(handle) else {
                    return Ok(Some(problem(subject.0, "this fact has been deleted, so nothing is modified")));
                };
                self.session.engine.begin().map_err(|error| blame(subject.0, error))?;
                let values = self.values(ty, &command.fields)?;
                self.session.write(handle, &values).map_err(|error| blame(subject.0, error))?;
                learn(self, Order::Modify(ty), Some(subject));
            }
            Verb::Fire => {
                let most = if subject.0 == "\"all\"" { Ok(u64::MAX) } else { subject.0.parse() };
                let most = most.map_err(|_| problem(subject.0, "expected \"all\", or how many times to fire"))?;
                self.session.fire(most).map_err(|error| blame(subject.0, error))?;
                learn(self, Order::Fire(most), None);
            }
            Verb::Global => {
                self.set_global(subject, first.ok_or_else(|| problem(subject.0, "this global needs a `value`"))?)?
            }
            Verb::Focus => match self.session.focus(&subject.text()?) {
                Err(error @ RunError::Invalid(_)) => return Ok(Some(blame(subject.0, error))),
                focused => focused.map_err(|error| blame(subject.0, error))?,
            },
            Verb::Query => self.query(subject, first.map_or(Ok(Vec::new()), Json::items)?)?,
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn insert<'a>(&mut self, type_name: Json<'a>, fields: &[Member<'a>]) -> Checked<'a, FactHandle> {
        self.session.engine.begin().map_err(|error| blame(type_name.0, error))?;
        let name = type_name.text()?;
        let ty = match self.types.get(&*name) {
            Some(&ty) => ty,
            None => {
                let ty = self.network.program.schema.named(&name).map_err(|fault| blame(type_name.0, fault))?;
                *self.types.entry(name.into_owned()).or_insert(ty)
            }
        };
        let values = self.values(ty, fields)?;
        insert(self.session, ty, &values).map_err(|error| blame(type_name.0, error))
    }

    fn type_of(&self, fact: FactHandle) -> Option<TypeId> {
        Some(self.session.engine.state.machine.heap.type_of(self.session.record(fact).ok()?))
    }

    #[inline(always)]
    fn values<'a>(&mut self, ty: TypeId, fields: &[Member<'a>]) -> Checked<'a, SmallVec<[(FieldId, Value); 8]>> {
        let (schema, mut values) = (&self.network.program.schema, SmallVec::<[(FieldId, Value); 8]>::new());
        let (declaration, mut guess) = (&schema[ty], FieldId(0));
        for &(key, value) in fields {
            let field = match declaration.fields.get(guess.index()) {
                Some(field) if key.is(&field.name) => guess,
                _ => declaration.field_from(&key.text()?, guess).map_err(|fault| blame(key.0, fault))?,
            };
            if field < guess && values.iter().any(|&(earlier, _)| earlier == field) {
                return Err(problem(key.0, "this field is given twice"));
            }
            values.push((field, value.import(&mut self.session.engine.state.machine, schema, &declaration[field].ty)?));
            guess = guess.max(FieldId(field.0 + 1));
        }
        Ok(values)
    }

    #[inline]
    fn handle<'a>(&self, name: Json<'a>) -> Checked<'a, FactHandle> {
        let text = name.text()?;
        self.names.get(Name::new(&text)).ok_or_else(|| {
            let hint = hint(&text, self.names.iter().map(|(name, _)| name));
            problem(name.0, format!("no `insert` has named a fact so, with `as`{hint}"))
        })
    }

    fn set_global<'a>(&mut self, name: Json<'a>, value: Json<'a>) -> Checked<'a, ()> {
        let (text, program) = (name.text()?, &self.network.program);
        let place = self.session.global_place(&text).map_err(|error| blame(name.0, error))?;
        let data = value.data(&program.schema, &program.globals[place].ty)?;
        self.session.set_global(&text, data).map_err(|error| blame(value.0, error))
    }

    fn query<'a>(&mut self, name: Json<'a>, arguments: Vec<Json<'a>>) -> Checked<'a, ()> {
        let (text, program) = (name.text()?, &self.network.program);
        let query = &program.queries[self.session.query_place(&text).map_err(|error| blame(name.0, error))?];
        let any = Type::OBJECT;
        let types = query.variables.iter().map(|parameter| &parameter.ty).chain(std::iter::repeat(&any));
        let arguments = arguments.into_iter().zip(types).map(|(argument, ty)| argument.data(&program.schema, ty));
        let rows = self
            .session
            .query(&text, &arguments.collect::<Result<Vec<_>, _>>()?)
            .map_err(|error| blame(name.0, error))?;
        self.answers.push((text.into_owned(), rows));
        Ok(())
    }
}

/// The fact that has a name, if it is still there.
#[inline(always)]
fn named(session: &Session, names: &Names, name: Option<Name<'_>>) -> Option<(FactHandle, RecordId)> {
    let handle = names.get(name?)?;
    Some((handle, session.record(handle).ok()?))
}

#[inline(always)]
fn insert(session: &mut Session, ty: TypeId, fields: &[(FieldId, Value)]) -> Result<FactHandle, RunError> {
    let machine = &mut session.engine.state.machine;
    let record = machine.heap.ensure_room(0).and_then(|()| machine.blank(ty))?;
    fields.iter().for_each(|&(field, value)| machine.heap.set_field(record, field, value));
    let key = session.engine.insert_new(record, ty);
    Ok(session.handle(key))
}

/// Finds a command's verb and its value, and the values of its other keys in the order of [`VERBS`].
#[inline(always)]
fn sort_members<'a>(members: &[Member<'a>]) -> Checked<'a, (Verb, Json<'a>, [Option<Json<'a>>; 2])> {
    let verb =
        |&(key, value): &Member<'a>| VERBS.iter().find(|(_, name, _)| key.is(name)).map(|verb| (key, value, verb));
    let Some((verb_key, subject, &(verb, name, options))) = members.iter().find_map(verb) else {
        let (key, names) = (members[0].0, VERBS.map(|(_, name, _)| name));
        return Err(problem(
            key.0,
            format!("a command has one of the keys {}{}", names.join(", "), hint(&key.text()?, names)),
        ));
    };
    let mut values = [None; 2];
    for &(key, value) in members.iter().filter(|(key, _)| !std::ptr::eq(key.0, verb_key.0)) {
        let Some(place) = options.iter().position(|option| key.is(option)) else {
            return Err(problem(
                key.0,
                format!("`{name}` does not take this key{}", hint(&key.text()?, options.iter().copied())),
            ));
        };
        if values[place].replace(value).is_some() {
            return Err(problem(key.0, "this key is given twice"));
        }
    }
    Ok((verb, subject, values))
}

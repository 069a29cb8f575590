//! The state that compiled code runs on, and its limits.

use std::sync::Arc;

use super::Executable;
use super::budget::Budget;
use crate::library::{Context, Surroundings};
use crate::model::{Service, VarId};
use crate::pattern::FieldMask;
use crate::value::{Fault, Heap, Limit, Maker, Object, RecordId, TypeId, Value};

/// What an action asks of its session.
#[derive(Debug)]
pub(crate) enum Request {
    Insert(Value),
    InsertLogical(Value),
    Modify(Value, FieldMask),
    Delete(Value),
    Focus(Value),
    Halt,
}

/// Where `System.out` goes.
pub(crate) type Output = Box<dyn FnMut(&str) + Send>;

/// One session's values, frames and budgets.
pub(crate) struct Machine {
    pub(crate) heap: Heap,
    pub(crate) globals: Vec<Value>,
    pub(crate) requests: Vec<Request>,
    pub(crate) output: Option<Output>,
    /// The services that globals hold, each with the empty record that stands for it.
    pub(crate) services: Vec<(RecordId, Service)>,
    pub(crate) surroundings: Surroundings,
    executable: Arc<Executable>,
    /// More handles on it, for calls to hold. To clone one each time would make sessions contend for its count.
    spare_handles: Vec<Arc<Executable>>,
    /// The slots of a match, then the variables of an action, then the frames of calls and their operands.
    pub(super) stack: Vec<Value>,
    base: usize,
    pub(super) returned: Value,
    pub(crate) budget: Budget,
    depth: usize,
    depth_limit: usize,
    /// The native stack's address at the outermost call.
    native_base: usize,
}

impl Machine {
    /// Half of the stack that Rust gives a thread. Counting calls is not enough, as one may nest many closures.
    const NATIVE_STACK: usize = 1 << 20;

    pub(crate) fn new(executable: &Arc<Executable>) -> Self {
        Self {
            heap: Heap::new(Arc::clone(&executable.schema), Arc::clone(&executable.literals)),
            globals: executable.globals.clone(),
            requests: Vec::new(),
            output: None,
            services: Vec::new(),
            surroundings: Surroundings::default(),
            executable: Arc::clone(executable),
            spare_handles: Vec::new(),
            stack: vec![Value::Null; 2 * executable.frame_size],
            base: 0,
            returned: Value::Null,
            budget: Budget::default(),
            depth: 0,
            depth_limit: usize::MAX,
            native_base: 0,
        }
    }

    /// Forgets all values, and keeps the buffers.
    pub(crate) fn reset(&mut self) {
        self.heap.clear();
        self.globals.copy_from_slice(&self.executable.globals);
        self.requests.clear();
        self.services.clear();
        self.stack.truncate(2 * self.executable.frame_size);
        (self.base, self.depth) = (0, 0);
    }

    /// Starts a call from the application with a full tank.
    #[inline]
    pub(crate) fn refuel(&mut self, fuel: u64, depth: usize) {
        self.budget.refill(fuel);
        self.heap.take_debt();
        self.depth_limit = depth;
    }

    #[inline]
    pub(crate) fn fuel(&self) -> u64 {
        self.budget.fuel()
    }

    #[inline]
    pub(crate) fn burn(&mut self, fuel: u64) -> Result<(), Fault> {
        self.budget.burn(fuel, || self.heap.take_debt())
    }

    /// Burns fuel, and at once what the heap is owed.
    #[inline(always)]
    pub(super) fn settle(&mut self, fuel: u64) -> Result<(), Fault> {
        self.burn(fuel + self.heap.take_debt())
    }

    #[inline(always)]
    pub(crate) fn slot(&self, slot: VarId) -> Value {
        *self.slot_ref(slot)
    }

    #[inline(always)]
    pub(crate) fn slot_ref(&self, slot: VarId) -> &Value {
        &self.stack[self.base + slot.index()]
    }

    #[inline]
    pub(crate) fn set_slot(&mut self, slot: VarId, value: Value) {
        self.stack[self.base + slot.index()] = value;
    }

    #[inline(always)]
    pub(crate) fn match_slots(&mut self) -> &mut [Value] {
        &mut self.stack
    }

    /// Sets a variable of the action that is about to run. The match's slots stay readable until it starts.
    #[inline]
    pub(crate) fn set_action_variable(&mut self, variable: VarId, value: Value) {
        self.stack[self.executable.frame_size + variable.index()] = value;
    }

    /// Runs code that reads the variables set by [`Machine::set_action_variable`].
    #[inline]
    pub(crate) fn in_action<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.base = self.executable.frame_size;
        let result = run(self);
        self.base = 0;
        result
    }

    #[inline]
    pub(super) fn request(&mut self, request: Request) -> Result<(), Fault> {
        /// With the fact that it may become, when nothing can be refused any more.
        const BYTES: usize = 100;
        if self.requests.len() == self.requests.capacity() {
            self.heap.ensure_room(2 * BYTES * self.requests.len())?;
        }
        self.requests.push(request);
        Ok(())
    }

    /// Makes a record whose fields have their defaults.
    #[inline]
    pub(crate) fn blank(&mut self, ty: TypeId) -> Result<RecordId, Fault> {
        let blank = &self.executable.blanks[ty.index()];
        let record = self.heap.record(ty, &blank.zeros);
        if blank.defaults.is_empty() { Ok(record) } else { self.give_defaults(record, ty) }
    }

    #[inline(never)]
    fn give_defaults(&mut self, record: RecordId, ty: TypeId) -> Result<RecordId, Fault> {
        for index in 0..self.executable.blanks[ty.index()].defaults.len() {
            let (field, routine) = self.executable.blanks[ty.index()].defaults[index];
            let value = self.call(routine, self.stack.len())?;
            self.heap.set_field(record, field, value);
        }
        Ok(record)
    }

    /// Calls a routine whose arguments are on the stack from `base` on, and pops them.
    pub(super) fn call(&mut self, routine: usize, base: usize) -> Result<Value, Fault> {
        let executable = self.spare_handles.pop().unwrap_or_else(|| Arc::clone(&self.executable));
        let routine = &executable.routines[routine];
        let caller = std::mem::replace(&mut self.base, base);
        if self.stack.len() != base + routine.frame_size {
            self.stack.resize(base + routine.frame_size, Value::Null);
        }
        self.depth += 1;
        let result = self.check_depth().and_then(|()| self.burn(routine.cost)).and_then(|()| routine.body.run(self));
        self.depth -= 1;
        self.stack.truncate(base);
        self.base = caller;
        self.spare_handles.push(executable);
        result.map(|()| std::mem::take(&mut self.returned))
    }

    #[inline(always)]
    fn check_depth(&mut self) -> Result<(), Fault> {
        let marker = 0u8;
        let here = std::ptr::from_ref(&marker).addr();
        if self.depth == 1 {
            self.native_base = here;
        }
        if self.depth > self.depth_limit || self.native_base.abs_diff(here) > Self::NATIVE_STACK {
            return Err(self.too_deep());
        }
        Ok(())
    }

    #[cold]
    fn too_deep(&self) -> Fault {
        Fault::limit(Limit::Depth, format!("calls are nested {} deep", self.depth))
    }
}

impl Maker for Machine {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn blank(&mut self, ty: TypeId) -> Result<RecordId, Fault> {
        Machine::blank(self, ty)
    }
}

impl Context for Machine {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn print(&mut self, text: &str) {
        if let Some(output) = &mut self.output {
            output(text);
        }
    }

    fn apply(&mut self, lambda: Value, arguments: &[Value]) -> Result<Value, Fault> {
        let object = if let Value::Object(id) = lambda { Some(self.heap.object(id)) } else { None };
        let Some(&Object::Lambda(routine, ref captured)) = object else {
            return Err(Fault::new("a lambda is needed here"));
        };
        let base = self.stack.len();
        captured.iter().chain(arguments).for_each(|&value| self.stack.push(value));
        self.call(routine as usize, base)
    }

    fn burn(&mut self, fuel: u64) -> Result<(), Fault> {
        Machine::burn(self, fuel)
    }

    fn global(&mut self, place: usize, value: Option<Value>) -> Result<Value, Fault> {
        if let Some(value) = value.filter(|&value| value != self.globals[place]) {
            // The record that stood for a service may now be collected, and used again.
            let former = std::mem::replace(&mut self.globals[place], value);
            self.services.retain(|&(record, _)| Value::Record(record) != former);
        }
        Ok(self.globals[place])
    }

    fn surroundings(&mut self) -> Result<&mut Surroundings, Fault> {
        match self.surroundings.withheld {
            true => Err(Fault::new("there is neither clock nor chance here")),
            false => Ok(&mut self.surroundings),
        }
    }
}

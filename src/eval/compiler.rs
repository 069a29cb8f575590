//! What is compiled once for a whole rule base: literals, functions and default values.

use std::sync::Arc;

use super::{Block, native};
use crate::model::{Expr, Function, Program, Statement, VarId};
use crate::value::{FieldId, Literals, Schema, Value};

/// What every machine of a rule base shares.
pub(crate) struct Executable {
    pub(super) schema: Arc<Schema>,
    pub(super) literals: Arc<Literals>,
    /// The program's functions, then the defaults of fields.
    pub(super) routines: Vec<Routine>,
    /// By type.
    pub(super) blanks: Vec<Blank>,
    /// The values of globals that have not been set.
    pub(super) globals: Vec<Value>,
    /// Enough for the slots of any match, and for the variables of any action.
    pub(super) frame_size: usize,
}

pub(super) struct Routine {
    pub(super) frame_size: usize,
    /// The fuel that one call burns.
    pub(super) cost: u64,
    pub(super) body: Block,
}

/// How to make a record of a type.
pub(super) struct Blank {
    pub(super) zeros: Vec<Value>,
    /// Each field with a default, and the routine that computes it.
    pub(super) defaults: Vec<(FieldId, usize)>,
}

/// Compiles the code of one program.
pub(crate) struct Compiler<'a> {
    pub(super) program: &'a Program,
    pub(super) literals: Literals,
    /// What the variables stand for, while code is compiled that reads the match in their stead.
    pub(super) bindings: Option<&'a [Option<Expr>]>,
    frame_size: usize,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        Self { program, literals: Literals::default(), bindings: None, frame_size: 1 }
    }

    /// The value of a string in every session.
    pub(crate) fn string(&mut self, text: &str) -> Value {
        Value::Str(self.literals.intern(text))
    }

    /// Makes room in frames for a slot or a variable.
    pub(crate) fn reserve(&mut self, slot: VarId) -> VarId {
        self.frame_size = self.frame_size.max(slot.index() + 1);
        slot
    }

    pub(super) fn defaults(&self, ty: usize) -> &'a [(FieldId, Expr)] {
        self.program.defaults.get(ty).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn finish(mut self) -> Executable {
        let program = self.program;
        let frame_size = self.frame_size;
        let schema = Arc::new(program.schema.clone());
        let mut routines: Vec<_> = program.functions.iter().map(|function| self.function(function, &schema)).collect();
        let mut blanks = Vec::new();
        for (ty, _, declaration) in program.schema.iter() {
            let mut defaults = Vec::new();
            for (field, value) in self.defaults(ty.index()) {
                defaults.push((*field, routines.len()));
                routines.push(self.routine(0, &[Statement::Return(Some(value.clone()))]));
            }
            blanks.push(Blank { zeros: declaration.fields.iter().map(|field| field.ty.zero()).collect(), defaults });
        }
        Executable {
            schema,
            literals: Arc::new(self.literals),
            routines,
            blanks,
            globals: program.globals.iter().map(|global| global.ty.zero()).collect(),
            frame_size,
        }
    }

    fn function(&mut self, function: &Function, schema: &Arc<Schema>) -> Routine {
        let mut routine = self.routine(function.parameters, &function.body);
        if let Some(native) = &function.native {
            routine.body = Block::returning(native::call(function, native, schema, &self.program.layouts));
        }
        routine
    }

    fn routine(&mut self, parameters: usize, body: &[Statement]) -> Routine {
        self.frame_size = parameters;
        let compiled = self.block(body);
        Routine { frame_size: self.frame_size, cost: Block::cost(body), body: compiled }
    }
}

//! The fields that code may write without telling the network.
//!
//! Nodes go on with the partial matches that they made from the old value. A direct plan would have to do without
//! those, so it is not made for a branch that compares such a field.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::stores::root;
use crate::model::{Changed, Expr, ExprKind, Gist, Place, Program, Statement};
use crate::value::{FieldId, Schema, Type, TypeId};

/// Each field goes with the root of its type.
pub(super) struct Unannounced(HashSet<(TypeId, FieldId)>);

type Announcements<'a> = SmallVec<[(&'a Expr, &'a Changed); 4]>;

impl Unannounced {
    pub(super) fn of(program: &Program) -> Self {
        let mut fields = Self(HashSet::new());
        let actions = program.rules.iter().filter(|rule| rule.gist.writes_fields).map(|rule| &rule.action);
        let functions = program.functions.iter().map(|function| &function.body);
        for body in actions.chain(functions.filter(|body| Gist::of(body).writes_fields)) {
            fields.add_body(&program.schema, body);
        }
        fields
    }

    pub(super) fn contains(&self, root: TypeId, field: FieldId) -> bool {
        self.0.contains(&(root, field))
    }

    fn add_body(&mut self, schema: &Schema, body: &[Statement]) {
        let at_top = announcements(body);
        for statement in body {
            // An announcement inside a statement is sure to be made only for the writes in its own block.
            let mut announced: Vec<&Expr> = Vec::new();
            statement.walk(&mut |inner| {
                for block in blocks(inner) {
                    let near = announcements(block);
                    each_expr(block, &mut |expr| announced.extend(is_announced(expr, &near).then_some(expr)));
                }
            });
            statement.walk_exprs(&mut |expr| {
                if let ExprKind::Assign(Place::Field(object, field), _) = &expr.kind
                    && !is_announced(expr, &at_top)
                    && !announced.iter().any(|&known| std::ptr::eq(known, expr))
                    && !is_fresh(object, body)
                {
                    match object.ty {
                        Type::Record(ty) => _ = self.0.insert((root(schema, ty), *field)),
                        _ => self.0.extend(schema.iter().map(|(ty, ..)| (ty, *field))),
                    }
                }
            });
        }
    }
}

/// The statement alone, and the blocks in it.
fn blocks(statement: &Statement) -> Vec<&[Statement]> {
    let mut blocks = vec![std::slice::from_ref(statement)];
    match statement {
        Statement::If { yes, no, .. } => blocks.extend([&yes[..], no]),
        Statement::Loop { body, .. } | Statement::ForEach { body, .. } => blocks.push(body),
        _ => {}
    }
    blocks
}

fn each_expr<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Expr)) {
    block.iter().for_each(|statement| statement.walk_exprs(visit));
}

fn announcements<'a>(block: &'a [Statement]) -> Announcements<'a> {
    let announcement = |statement: &'a Statement| match statement {
        Statement::Modify { fact, changed, .. } => Some((fact, changed)),
        _ => None,
    };
    block.iter().filter_map(announcement).collect()
}

fn is_announced(expr: &Expr, announcements: &Announcements<'_>) -> bool {
    let ExprKind::Assign(Place::Field(object, field), _) = &expr.kind else { return false };
    announcements.iter().any(|&(fact, changed)| {
        fact.kind == object.kind && matches!(fact.kind, ExprKind::Var(_)) && covers(changed, *field)
    })
}

fn covers(changed: &Changed, field: FieldId) -> bool {
    match changed {
        Changed::Everything => true,
        Changed::Fields(fields) => fields.contains(&field),
    }
}

/// Whether the object is a variable that the body gives new records, and nothing else. The network has yet to see those.
fn is_fresh(object: &Expr, body: &[Statement]) -> bool {
    let ExprKind::Var(variable) = object.kind else { return false };
    let (mut new, mut other) = (false, false);
    each_expr(body, &mut |expr| match &expr.kind {
        ExprKind::Assign(Place::Var(assigned), value) if *assigned == variable => {
            *(if matches!(value.kind, ExprKind::New(..)) { &mut new } else { &mut other }) = true;
        }
        _ => {}
    });
    new && !other
}

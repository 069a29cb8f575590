//! Constraints, with a short cut for those that plainly compare a declared field with a literal.

use super::Checker;
use crate::library;
use crate::model::{Constraint, Expr, ExprKind, FieldTest, Literal, VarId};
use crate::syntax::ast::{self, ExprKind as Syntax, Infix};
use crate::value::Type;

impl<'s> Checker<'s> {
    /// A constraint of the pattern that matches `this`, unless it always holds.
    pub(super) fn constraint(&mut self, this: VarId, syntax: &ast::Expr<'s>) -> Option<Constraint> {
        self.body.subject = None;
        if let Some(plain) = self.plain_test(this, syntax) {
            debug_assert_eq!(plain.to_expr(), self.test(syntax), "the short cut agrees with the long way");
            return Some(Constraint::Field(plain));
        }
        let test = self.test(syntax);
        match FieldTest::of(&test, this) {
            Some(packed) => Some(Constraint::Field(packed)),
            None if matches!(test.kind, ExprKind::Literal(Literal::Bool(true))) => None,
            None => Some(Constraint::Test(test)),
        }
    }

    /// Takes only what can mean nothing else: a field by its exact name, and a literal that widens to its type.
    fn plain_test(&mut self, this: VarId, syntax: &ast::Expr<'s>) -> Option<FieldTest> {
        let Syntax::Chain(left, links) = &syntax.kind else { return None };
        let (&Syntax::Name(name), [link]) = (&left.kind, &links[..]) else { return None };
        let (Infix::Compare(comparison), Syntax::Number(_) | Syntax::Text(_)) = (link.operator, &link.operand.kind)
        else {
            return None;
        };
        let Some(Expr { ty: matched @ Type::Record(owner), .. }) = &self.body.this else { return None };
        let is_plain = !self.infers() && self.class_behind(matched).is_none() && self.body.narrowings.is_empty();
        if !is_plain || name == "this" || self.body.scope.get(name).is_some() {
            return None;
        }
        let (owner, declaration) = (*owner, &self.program.schema[*owner]);
        let field = declaration.field(name)?;
        let (ty, value) = (declaration[field].ty.clone(), self.expr(&link.operand, None));
        let value = match (&ty, &value.ty) {
            (Type::String, Type::String) => value,
            (Type::Primitive(own), Type::Primitive(given)) if own == given => value,
            (Type::Primitive(_), Type::Primitive(_)) if library::promote(&ty, &value.ty).as_ref() == Some(&ty) => {
                self.convert(value, ty.clone())
            }
            _ => return None,
        };
        FieldTest::new((this, owner), (field, ty, left.span), comparison, value)
    }
}

//! Groups a flat run of operators by precedence. The grammar leaves this out, which keeps its parser small and quick.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::MAX_RUN;
use super::ast::{Expr, ExprKind, Infix, Link};
use crate::value::{Comparison, Operator};

fn precedence(operator: Infix) -> u8 {
    match operator {
        Infix::Or => 0,
        Infix::And => 1,
        Infix::Arithmetic(Operator::Or) => 2,
        Infix::Arithmetic(Operator::Xor) => 3,
        Infix::Arithmetic(Operator::And) => 4,
        Infix::Compare(Comparison::Eq | Comparison::Ne) => 5,
        Infix::Compare(_) | Infix::Word(..) | Infix::Restrict => 6,
        Infix::Arithmetic(Operator::ShiftLeft | Operator::ShiftRight | Operator::ShiftRightUnsigned) => 7,
        Infix::Arithmetic(Operator::Add | Operator::Subtract) => 8,
        Infix::Arithmetic(Operator::Multiply | Operator::Divide | Operator::Remainder) => 9,
    }
}

/// The grouped expression, and how many levels it adds above its operands.
pub(super) fn group<'s>(first: Expr<'s>, links: Vec<Link<'s>>) -> (Expr<'s>, usize) {
    if links.windows(2).all(|pair| precedence(pair[0].operator) == precedence(pair[1].operator)) {
        return chain(first, links);
    }
    climb(first, &mut links.into_iter().peekable(), 0)
}

fn climb<'s>(mut left: Expr<'s>, links: &mut Peekable<IntoIter<Link<'s>>>, loosest: u8) -> (Expr<'s>, usize) {
    let mut height = 0;
    while let Some(level) = links.peek().map(|link| precedence(link.operator)).filter(|&level| level >= loosest) {
        let mut run = Vec::new();
        while let Some(link) = links.next_if(|link| precedence(link.operator) == level) {
            let (operand, operand_height) = climb(link.operand, links, level + 1);
            height = height.max(operand_height);
            run.push(Link { operand, ..link });
        }
        let added;
        (left, added) = chain(left, run);
        height += added;
    }
    (left, height)
}

fn chain<'s>(first: Expr<'s>, mut links: Vec<Link<'s>>) -> (Expr<'s>, usize) {
    let Some(last) = links.last() else { return (first, 0) };
    let height = if matches!(last.operator, Infix::Or | Infix::And) { 1 } else { links.len().min(MAX_RUN) };
    let span = first.span.to(last.operand.span);
    links.shrink_to_fit();
    (Expr { kind: ExprKind::Chain(Box::new(first), links), span }, height)
}

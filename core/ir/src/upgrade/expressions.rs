//! Constant expressions that LLVM no longer has become instructions.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Position};
use crate::constants::{Const, ConstKind};
use crate::function::{Function, InstId, Value};
use crate::instruction::{BinaryOp, CastOp, Inst, Op};
use crate::module::Module;
use crate::types::Type;

fn is_obsolete(op: &Op) -> bool {
    use CastOp::*;
    match op {
        Op::Binary(op) => !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor),
        Op::Cast(op) => !matches!(op, Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast),
        _ => matches!(op, Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::FNeg),
    }
}

impl Module {
    /// The constants that hold an obsolete expression at any depth; empty if there is none.
    pub(crate) fn obsolete_constants(&self) -> SecondaryMap<Const, bool> {
        let mut obsolete = SecondaryMap::new();
        // Members are interned before the constants that hold them.
        for (constant, (_, kind)) in self.constants.iter() {
            let found = match kind {
                ConstKind::Expr { op, .. } if is_obsolete(op) => true,
                ConstKind::Expr { operands: members, .. } | ConstKind::Aggregate(members) => {
                    members.iter().any(|&member| obsolete[member])
                }
                _ => false,
            };
            if found {
                obsolete[constant] = true;
            }
        }
        obsolete
    }
}

pub(super) fn expand(module: &mut Module, bodies: &mut [Function]) {
    let obsolete = module.obsolete_constants();
    for function in bodies.iter_mut().filter(|_| !obsolete.is_empty()) {
        // A phi must get one value for all its edges from one block.
        let mut made: FxHashMap<(InstId, Const), Value> = FxHashMap::default();
        for inst in function.all_insts().collect::<Vec<_>>() {
            for index in 0..function[inst].operands().len() {
                let Value::Const(constant) = function[inst].operand(index) else { continue };
                let user = &function[inst];
                let before = if user.is_phi() { function.terminator(user.blocks()[index]) } else { Some(inst) };
                if let Some(before) = before.filter(|_| obsolete[constant]) {
                    let mut builder = Builder::at(module, function, Position::Before(before), Some(inst));
                    let value =
                        Expansion { obsolete: &obsolete, before, made: &mut made }.value(&mut builder, constant);
                    function.set_operand(inst, index, value);
                }
            }
        }
    }
}

struct Expansion<'a> {
    obsolete: &'a SecondaryMap<Const, bool>,
    before: InstId,
    made: &'a mut FxHashMap<(InstId, Const), Value>,
}

impl Expansion<'_> {
    fn value(&mut self, builder: &mut Builder<'_>, constant: Const) -> Value {
        if let Some(&value) = self.made.get(&(self.before, constant)) {
            return value;
        }
        let ty = builder.module.const_type(constant);
        let value = match builder.module.const_kind(constant).clone() {
            ConstKind::Expr { op, flags, operands } if self.obsolete[constant] => {
                let operands: Vec<Value> = operands.iter().map(|&operand| self.value(builder, operand)).collect();
                builder.insert(Inst::new(op, ty, &operands).with_flags(flags)).into()
            }
            ConstKind::Aggregate(members) if self.obsolete[constant] => {
                let mut whole = builder.module.poison(ty);
                for (index, &member) in (0u32..).zip(&members) {
                    let member = self.value(builder, member);
                    whole = if builder.module.types.is_aggregate(ty) {
                        builder.value(Op::InsertValue([index][..].into()), ty, &[whole, member])
                    } else {
                        let index = builder.module.int(Type::I32, index.into());
                        builder.value(Op::InsertElement, ty, &[whole, member, index])
                    };
                }
                whole
            }
            _ => constant.into(),
        };
        self.made.insert((self.before, constant), value);
        value
    }
}

//! Making instructions at a position.

use smallvec::SmallVec;

use crate::attributes::AttributeList;
use crate::function::{Block, Function, InstId, Value};
use crate::instruction::{BinaryOp, CallSite, CastOp, Inst, IntPredicate, Op};
use crate::intrinsic::Intrinsic;
use crate::module::{CallingConvention, Module};
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(InstId),
    End(Block),
}

/// Inserts instructions in order, each naming `origin` as the instruction that it came from. It folds nothing.
pub struct Builder<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub position: Position,
    pub origin: Option<InstId>,
}

impl<'a> Builder<'a> {
    /// Inserts before `inst`, which is also the origin.
    pub fn before(module: &'a mut Module, function: &'a mut Function, inst: InstId) -> Self {
        Self { module, function, position: Position::Before(inst), origin: Some(inst) }
    }

    pub fn at(module: &'a mut Module, function: &'a mut Function, position: Position, origin: Option<InstId>) -> Self {
        Self { module, function, position, origin }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.module, value)
    }

    pub fn insert(&mut self, mut inst: Inst) -> InstId {
        if let Some(origin) = self.origin {
            (inst.origin, inst.span) = (Some(origin), self.function[origin].span);
        }
        self.function.insert(inst, self.position)
    }

    pub fn value(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.insert(Inst::new(op, ty, operands)).into()
    }

    /// Names a value, if it is an instruction.
    pub fn named(&mut self, value: Value, name: &str) -> Value {
        if let Value::Inst(inst) = value {
            self.function[inst].name = Some(self.module.name(name));
        }
        value
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.value(Op::Binary(op), self.type_of(left), &[left, right])
    }

    pub fn not(&mut self, value: Value) -> Value {
        let ones = self.module.int(self.type_of(value), -1);
        self.binary(BinaryOp::Xor, value, ones)
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.value(Op::Cast(op), ty, &[value])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.module.types.with_element(self.type_of(left), Type::I1);
        self.value(Op::ICmp(predicate), ty, &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// A phi with no entries yet.
    pub fn phi(&mut self, ty: Type) -> InstId {
        self.insert(Inst::new(Op::Phi, ty, &[]))
    }

    pub fn jump(&mut self, target: Block) -> InstId {
        self.insert(Inst::new(Op::Br, Type::VOID, &[]).with_blocks(&[target]))
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> InstId {
        self.insert(Inst::new(Op::Br, Type::VOID, &[condition]).with_blocks(&[if_true, if_false]))
    }

    /// Calls an intrinsic, declaring it if need be. `overloads` are the types that its name spells out.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type], result: Type, arguments: &[Value]) -> Value {
        let params: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let name = self.module.overloaded_name(intrinsic, overloads);
        let callee = self.module.declare(&name, result, &params);
        let site = CallSite {
            function_type: self.module.types.function(result, &params),
            convention: CallingConvention::C,
            attributes: AttributeList::default(),
            tail: None,
            bundles: Vec::new(),
        };
        let mut call = Inst::new(Op::Call(Box::new(site)), result, arguments);
        call.operands.push(self.module.global_address(callee));
        self.insert(call).into()
    }
}

//! Turns a function into a [`Program`]: the order of its blocks, the rows of its values, and its control flow.

mod calls;
mod eight_bit;
mod fat_pointers;
mod instructions;
mod lanes;
mod lds;
mod matrices;
mod memory;
mod promises;
mod vectors;
mod whole_wave;

use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_analysis::Cycles;
use wavelens_ir::address_space::{CONSTANT, PRIVATE};
use wavelens_ir::{Block, Const, DenormalMode, DenormalModes, FloatKind, Function, InstId, Module, Op, Type, Value};
use wavelens_target::Subtarget;

use super::arithmetic::{Number, Operation};
use super::globals::Globals;
use super::observer::Latitude;
use super::program::{Action, Address, Control, Edge, MemoryAction, Program, Slot, Step};
use super::row::{Cell, Reg, Row, Rows};
use super::shape::Part;
use crate::float::Format;
use crate::launch::{Dispatch, Parameter};

/// The most rows, of about 600 bytes each, that a function's values or its constants may take.
const MAX_ROWS: usize = 1 << 18;
const MAX_ACTIONS: usize = 1 << 20;

/// An error names what the interpreter lacks. It matters only if a lane gets there.
type Decoded<T = ()> = Result<T, String>;

/// What decoding needs to know of the launch.
pub struct Environment<'a, 'e> {
    pub module: &'a Module,
    pub subtarget: &'e Subtarget,
    pub dispatch: &'e Dispatch<'a>,
    pub globals: &'e mut Globals<'a>,
    /// The kernel's, which a function in `dynamic` mode inherits.
    pub denormals: DenormalModes,
    /// See [`Choices::is_strict`](super::Choices::is_strict).
    pub is_strict: bool,
}

#[derive(Clone, Copy, Default)]
struct Home {
    rows: Option<Rows>,
    /// For a value used only in its own block, how many uses are still to come. Its rows are free after the last.
    uses_left: Option<u32>,
    /// Its rows in whole-wave mode.
    shadow: Option<Rows>,
}

struct Decoder<'a, 'e> {
    env: Environment<'a, 'e>,
    module: &'a Module,
    function: &'a Function,
    program: Program<'a>,
    homes: SecondaryMap<InstId, Home>,
    whole_wave: SecondaryMap<InstId, bool>,
    constants: FxHashMap<Const, Rows>,
    numbers: FxHashMap<u64, Reg>,
    free: FxHashMap<u32, Vec<Reg>>,
    /// Rows that are free again after this step.
    temporaries: Vec<Rows>,
    denormals: DenormalModes,
    latitude: Option<Latitude>,
}

/// `kernarg` has the places of the parameters, if the function is the kernel.
pub fn decode<'a>(
    env: Environment<'a, '_>,
    function: &'a Function,
    kernarg: Option<&[Parameter]>,
) -> Decoded<Program<'a>> {
    let module = env.module;
    let denormals = module.denormal_modes(module.header(function).attributes.function).called_from(env.denormals);
    let constants = [Cell::known(0), Cell::POISON, Cell::UNDEFINED].map(Row::splat).into();
    let (params, slots, steps, actions) = Default::default();
    let mut decoder = Decoder {
        env,
        module,
        function,
        program: Program { function, params, constants, local_rows: 0, slots, steps, actions, prologue: 0 },
        homes: SecondaryMap::new(),
        whole_wave: whole_wave::instructions(module, function),
        constants: FxHashMap::default(),
        numbers: FxHashMap::default(),
        free: FxHashMap::default(),
        temporaries: Vec::new(),
        denormals,
        latitude: None,
    };
    decoder.parameters(kernarg)?;
    decoder.blocks();
    Ok(decoder.program)
}

/// The slots of a function's blocks and cycles.
struct Layout {
    cycles: Arc<Cycles>,
    slots: SecondaryMap<Block, u32>,
    latches: Vec<u32>,
}

impl Layout {
    fn new(function: &Function, slots: &mut Vec<Slot>) -> Self {
        let cycles = function.cycles();
        let (mut of_block, mut latches) = (SecondaryMap::new(), vec![0; cycles.iter().len()]);
        let mut irreducible = vec![false; latches.len()];
        for cycle in cycles.iter().rev() {
            irreducible[cycle.index()] =
                !cycles.is_reducible(cycle) || cycles.parent(cycle).is_some_and(|parent| irreducible[parent.index()]);
        }
        for &block in cycles.order() {
            of_block[block] = slots.len() as u32;
            let irreducible = cycles.innermost(block).is_some_and(|cycle| irreducible[cycle.index()]);
            slots.push(Slot::Block { first_step: 0, irreducible });
            for cycle in cycles.around(block).take_while(|&cycle| cycles.blocks(cycle).last() == Some(&block)) {
                latches[cycle.index()] = slots.len() as u32;
                slots.push(Slot::Latch { header: of_block[cycles.header(cycle)] });
            }
        }
        Self { cycles, slots: of_block, latches }
    }

    fn target(&self, from: Block, to: Block) -> u32 {
        match self.cycles.headed_by(to) {
            Some(cycle) if self.cycles.contains(cycle, from) => self.latches[cycle.index()],
            _ => self.slots[to],
        }
    }
}

/// Control flow.
impl Decoder<'_, '_> {
    fn parameters(&mut self, kernarg: Option<&[Parameter]>) -> Decoded {
        let (module, attributes) = (self.module, &self.module.header(self.function).attributes);
        for (index, param) in self.function.params().iter().enumerate() {
            let rows = self.allocate(param.ty)?;
            self.program.params.push(rows);
            if let Some(places) = kernarg {
                let pointer = self.number(self.env.dispatch.kernarg_address + places[index].offset);
                match module.attribute_type(attributes.param(index), "byref") {
                    Some(_) => self.emit(Action::Copy { dest: rows.first, source: pointer }),
                    None => self.load(rows, param.ty, Address { pointer, space: CONSTANT, align: 1 })?,
                }
            } else if let Some(ty) = module.attribute_type(attributes.param(index), "byval") {
                let (size, space) =
                    (module.types.alloc_size(ty), module.types.address_space(param.ty).unwrap_or(PRIVATE));
                let (copy, count, len) = (self.temporary(1)?.first, self.number(1), self.number(size));
                let [to, from] = [copy, rows.first].map(|pointer| Address { pointer, space, align: 1 });
                self.emit(Action::Memory(MemoryAction::Allocate { dest: copy, size, count, align: 256, space }));
                self.emit(Action::Memory(MemoryAction::Move { to, from, len }));
                self.emit(Action::Copy { dest: rows.first, source: copy });
            }
            if self.env.is_strict {
                self.hold_to_attributes(rows, param.ty, attributes.param(index))?;
            }
        }
        self.program.prologue = self.program.actions.len();
        Ok(())
    }

    fn blocks(&mut self) {
        let layout = Layout::new(self.function, &mut self.program.slots);
        // One pass over the phis, since a search in each for each edge would be quadratic in a wide join.
        let mut moves: Moves = FxHashMap::default();
        for (block, phi) in
            self.function.blocks().flat_map(|block| self.function.phis(block).map(move |phi| (block, phi)))
        {
            for (from, value) in self.function[phi].incoming() {
                let list = moves.entry((from, block)).or_default();
                if list.last().is_none_or(|&(last, _)| last != phi) {
                    list.push((phi, value));
                }
            }
        }
        for &block in layout.cycles.order() {
            if let Slot::Block { first_step, .. } = &mut self.program.slots[layout.slots[block] as usize] {
                *first_step = self.program.steps.len() as u32;
            }
            for inst in self.function.insts(block) {
                self.step(inst, &layout, &moves);
            }
        }
    }

    fn step(&mut self, inst: InstId, layout: &Layout, moves: &Moves) {
        let start = self.program.actions.len();
        let mut step = Step {
            inst,
            actions: start..start,
            result: Rows::default(),
            operands: SmallVec::new(),
            split_by: SmallVec::new(),
            whole_wave: self.whole_wave[inst],
            latitude: None,
            control: None,
        };
        match self.fill(&mut step, layout, moves) {
            Ok(control) => (step.control, step.actions.end) = (control.map(Box::new), self.program.actions.len()),
            Err(missing) => step.control = Some(Box::new(Control::Unsupported(missing))),
        }
        step.latitude = self.latitude.take();
        self.program.steps.push(step);

        let operands = self.function[inst].operands().iter().filter_map(|operand| operand.inst());
        for value in operands.chain([inst]) {
            let home = &mut self.homes[value];
            home.uses_left = home.uses_left.map(|left| left.saturating_sub((value != inst).into()));
            if home.uses_left == Some(0) {
                self.temporaries.extend(home.rows.take());
            }
        }
        for rows in self.temporaries.drain(..) {
            self.free.entry(rows.len).or_default().push(rows.first);
        }
    }

    fn fill(&mut self, step: &mut Step, layout: &Layout, moves: &Moves) -> Decoded<Option<Control>> {
        if self.program.actions.len() > MAX_ACTIONS {
            return Err(format!("a function with more than {MAX_ACTIONS} scalar operations"));
        }
        let (function, inst) = (self.function, &self.function[step.inst]);
        let block = function.block_of(step.inst);
        let users = function.users(step.inst);
        let is_local = |&user: &InstId| function.block_of(user) == block && !function[user].is_phi();
        if !inst.is_phi() && self.homes[step.inst].rows.is_none() && users.iter().all(is_local) {
            let len = self.rows_of(inst.ty)?;
            let rows = Some(self.recycled(len)?);
            self.homes[step.inst] = Home { rows, uses_left: Some(users.len() as u32), ..self.homes[step.inst] };
        }
        step.result = self.value(step.inst.into())?;
        if inst.is_phi() {
            return self.hold_result(step).map(|()| None);
        }
        step.operands = inst.operands().iter().map(|&operand| self.value(operand)).collect::<Decoded<_>>()?;
        if step.whole_wave {
            return self.in_whole_wave(step);
        }
        self.hold_operands(step)?;
        if !inst.op.is_terminator() {
            let control = self.instruction(step)?;
            return if control.is_some() { Ok(control) } else { self.hold_result(step).map(|()| None) };
        }
        let mut edges = inst
            .blocks()
            .iter()
            .map(|&to| self.edge(layout.target(block, to), moves.get(&(block, to))))
            .collect::<Decoded<Vec<_>>>()?;
        Ok(Some(match (&inst.op, &step.operands[..]) {
            (Op::Ret, operands) => Control::Return(operands.first().copied().unwrap_or_default()),
            (Op::Br, []) => Control::Jump(edges.remove(0)),
            (Op::Br, &[value]) => Control::Switch { value, cases: vec![Rows { first: self.number(1), len: 1 }], edges },
            (Op::Switch, [value, cases @ ..]) => {
                edges.rotate_left(1);
                Control::Switch { value: *value, cases: cases.to_vec(), edges }
            }
            (Op::Unreachable, _) => Control::Unreachable,
            _ => return Err("this kind of terminator".into()),
        }))
    }

    fn edge(&mut self, slot: u32, moves: Option<&Vec<(InstId, Value)>>) -> Decoded<Edge> {
        let (mut copies, mut whole_wave_copies) = (Vec::new(), Vec::new());
        let moves = moves.map_or(&[][..], Vec::as_slice);
        for &(phi, value) in moves {
            copies.extend(self.value(value)?.iter().zip(self.value(phi.into())?.iter()));
            if self.whole_wave[phi] {
                whole_wave_copies.extend(self.shadow(value)?.iter().zip(self.shadow(phi.into())?.iter()));
            }
        }
        let reads_a_phi = moves.iter().any(|&(phi, value)| {
            let is_sibling = |source| {
                source != phi
                    && self.function[source].is_phi()
                    && self.function.block_of(source) == self.function.block_of(phi)
            };
            value.inst().is_some_and(is_sibling)
        });
        for list in [&mut copies, &mut whole_wave_copies].into_iter().filter(|_| reads_a_phi) {
            let staging = self.temporary(list.len() as u32)?;
            let reads = list.iter().zip(staging.iter()).map(|(&(source, _), staged)| (source, staged));
            let writes = list.iter().zip(staging.iter()).map(|(&(_, dest), staged)| (staged, dest));
            *list = reads.chain(writes).collect();
        }
        Ok(Edge { slot, copies, whole_wave_copies })
    }
}

/// For each edge, the target's phis and the values that they take.
type Moves = FxHashMap<(Block, Block), Vec<(InstId, Value)>>;

/// Rows.
impl Decoder<'_, '_> {
    fn parts(&mut self, ty: Type) -> Decoded<Rc<[Part]>> {
        self.env.globals.shapes.parts(&self.module.types, ty)
    }

    fn rows_of(&mut self, ty: Type) -> Decoded<u32> {
        self.env.globals.shapes.rows(&self.module.types, ty)
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.module, value)
    }

    /// The scalar, or the element of the vector.
    fn element(&self, ty: Type) -> Decoded<Number> {
        let scalar = self.module.types.scalar(ty);
        let in_mode = |format, mode: DenormalMode| Format {
            flush: mode.results.are_flushed(),
            flush_operands: mode.operands.are_flushed(),
            ..format
        };
        let float = match self.module.types.float_kind(scalar) {
            None => None,
            Some(FloatKind::Half) => Some(in_mode(Format::HALF, self.denormals.other)),
            Some(FloatKind::BFloat) => Some(in_mode(Format::BFLOAT, self.denormals.float)),
            Some(FloatKind::Float) => Some(in_mode(Format::SINGLE, self.denormals.float)),
            Some(FloatKind::Double) => Some(in_mode(Format::DOUBLE, self.denormals.other)),
            Some(_) => return Err("arithmetic on floats wider than double".into()),
        };
        match self.module.types.bits(scalar) {
            0 => Err("an operand of this type".into()),
            bits => Ok(Number { bits: bits as u32, float }),
        }
    }

    fn fresh(&mut self, len: u32) -> Decoded<Rows> {
        let first = self.program.local_rows;
        if first + len as usize > MAX_ROWS {
            return Err(format!("a function with more than {MAX_ROWS} scalars in its values"));
        }
        self.program.local_rows += len as usize;
        Ok(Rows { first: Reg::local(first as u32), len })
    }

    fn allocate(&mut self, ty: Type) -> Decoded<Rows> {
        self.rows_of(ty).and_then(|len| self.fresh(len))
    }

    /// Rows for a value that does not outlive its block.
    fn recycled(&mut self, len: u32) -> Decoded<Rows> {
        match self.free.get_mut(&len).and_then(Vec::pop) {
            Some(first) => Ok(Rows { first, len }),
            None => self.fresh(len),
        }
    }

    fn temporary(&mut self, len: u32) -> Decoded<Rows> {
        self.recycled(len).inspect(|&rows| self.temporaries.push(rows))
    }

    fn value(&mut self, value: Value) -> Decoded<Rows> {
        match value {
            Value::Param(index) => Ok(self.program.params[index as usize]),
            Value::Inst(inst) => match self.homes[inst].rows {
                Some(rows) => Ok(rows),
                None => self.allocate(self.function[inst].ty).inspect(|&rows| self.homes[inst].rows = Some(rows)),
            },
            Value::Const(constant) => {
                if let Some(&rows) = self.constants.get(&constant) {
                    return Ok(rows);
                }
                let cells = self.env.globals.cells(constant)?;
                if self.program.constants.len() + cells.len() > MAX_ROWS {
                    return Err(format!("a function with more than {MAX_ROWS} scalars in its constants"));
                }
                let rows = Rows { first: Reg::constant(self.program.constants.len() as u32), len: cells.len() as u32 };
                self.program.constants.extend(cells.into_iter().map(Row::splat));
                self.constants.insert(constant, rows);
                Ok(rows)
            }
        }
    }

    fn number(&mut self, bits: u64) -> Reg {
        let constants = &mut self.program.constants;
        *self.numbers.entry(bits).or_insert_with(|| {
            constants.push(Row::splat(Cell::known(bits)));
            Reg::constant(constants.len() as u32 - 1)
        })
    }

    fn emit(&mut self, action: Action) {
        self.program.actions.push(action);
    }

    fn compute(&mut self, dest: Reg, operation: Operation, left: Reg, right: Reg) {
        self.emit(Action::Compute { dest, operands: [left, right, Reg::ZERO], operation });
    }

    fn copy(&mut self, dest: Rows, source: Reg) {
        self.program
            .actions
            .extend((0..dest.len).map(|row| Action::Copy { dest: dest.first.plus(row), source: source.plus(row) }));
    }
}

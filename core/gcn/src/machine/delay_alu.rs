//! `amdgpu-insert-delay-alu`: from gfx11, tells the hardware which recent result an arithmetic instruction waits for, so
//! that other waves can issue meanwhile. A hint that is wrong or missing costs time, and changes no result.
//!
//! The latencies are those of LLVM's model of gfx11. Results are followed along forward edges only.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelens_ir::RemarkKind;

use super::Context;
use super::rewrite::insert_hints;
use crate::isa::{AluDelay, Depctr, Dependence, Flags, Format, Op, Type};
use crate::mir::{Block, Dual, Function, Inst, Operand, Physical};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipe {
    Vector,
    Transcendental,
    Scalar,
}

impl Pipe {
    fn of(op: Op) -> Option<Self> {
        match op.format() {
            _ if op.has(Flags::TRANSCENDENTAL) => Some(Self::Transcendental),
            format if format.is_vector_alu() => Some(Self::Vector),
            format => format.is_scalar_alu().then_some(Self::Scalar),
        }
    }
}

/// The cycles from an instruction's issue to that of one that can read its result.
fn latency(op: Op, pipe: Pipe) -> u8 {
    let has = |test: fn(Type) -> bool| op.info().defs().iter().chain(op.info().uses()).any(|slot| test(slot.ty));
    match (pipe, op) {
        (Pipe::Scalar, _) if has(Type::is_float) => 4,
        (Pipe::Scalar, _) => 2,
        _ if has(|ty| ty == Type::F64) => 38,
        (Pipe::Transcendental, _) => 10,
        (_, Op::v_mul_lo_u32 | Op::v_mul_hi_u32 | Op::v_mul_hi_i32 | Op::v_mad_u64_u32 | Op::v_mad_i64_i32) => 8,
        _ if has(|ty| ty == Type::B64) => 6,
        _ => 5,
    }
}

/// A dword whose value is still being computed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pending {
    register: Physical,
    pipe: Pipe,
    cycles_left: u8,
    /// The instructions of each vector pipe that have issued, from its own on.
    valus: u8,
    transcendentals: u8,
}

type InFlight = Vec<Pending>;

pub fn insert(function: &mut Function, context: &mut Context) {
    let mut at_end: SecondaryMap<Block, InFlight> = SecondaryMap::new();
    let mut count = 0;
    for block in function.blocks.keys() {
        let mut in_flight = InFlight::new();
        for pending in function.blocks[block].preds.iter().flat_map(|&pred| &at_end[pred]) {
            if !in_flight.contains(pending) {
                in_flight.push(*pending);
            }
        }
        let hints = hints_for(&function.blocks[block].insts, &mut in_flight);
        count += hints.len();
        insert_hints(
            function,
            block,
            Op::s_delay_alu,
            hints.iter().map(|&(position, delay)| (position, delay.encode())),
        );
        at_end[block] = in_flight;
    }
    if count > 0 {
        context.remark(RemarkKind::Note, "delay-alu", None, || {
            format!("Hints that an instruction waits for a recent result, so that another wave can issue: {count}.")
        });
    }
}

/// Each hint of a block, with the position of the instruction that it goes before.
fn hints_for(insts: &[Inst], in_flight: &mut InFlight) -> Vec<(usize, AluDelay)> {
    let mut hints: Vec<(usize, AluDelay)> = Vec::new();
    // The instructions issued since the last hint, while it has room for a second dependence.
    let mut since_hint: Option<u8> = None;
    let mut is_inside_address = false;
    let mut position = 0;
    for issue in insts.chunk_by(|_, next| next.modifiers.dual == Some(Dual::Second)) {
        let start = position;
        position += issue.len();
        let op = issue[0].op;
        if op == Op::p_schedule_barrier {
            continue;
        }
        match (&dependences(issue, in_flight)[..], hints.last_mut(), since_hint) {
            // The relocations of an address count the bytes from the read of the PC.
            _ if is_inside_address => {}
            ([], ..) => {}
            (&[only], Some((_, last)), Some(skip)) => {
                (last.skip, last.second) = (skip, only);
                since_hint = None;
            }
            (&[only], ..) => {
                hints.push((start, AluDelay { first: only, ..AluDelay::default() }));
                since_hint = Some(0);
            }
            (&[first, second, ..], ..) => {
                hints.push((start, AluDelay { first, skip: 0, second }));
                since_hint = None;
            }
        }
        let can_count = |&skip: &u8| skip <= AluDelay::LONGEST_SKIP && op != Op::p_inline_asm;
        since_hint = since_hint.map(|skip| skip + 1).filter(can_count);
        is_inside_address = op == Op::s_getpc_b64 || is_inside_address && op != Op::s_addc_u32;
        advance(issue, in_flight);
    }
    hints
}

/// A register of an instruction, unless it is `null`, or the VCC that a short encoding only implies.
fn explicit(inst: &Inst, register: Option<Physical>) -> Option<Physical> {
    let is_implied = |register: &Physical| {
        register.index == Physical::VCC && register.is_special() && inst.op.format().is_vector_alu() && {
            let info = inst.op.info();
            info.is_short(inst) && info.defs().iter().chain(info.uses()).any(|slot| slot.ty == Type::Mask)
        }
    };
    register.filter(|register| !is_implied(register) && (!register.is_special() || register.index != Physical::NULL))
}

/// What an instruction or a pair must wait for. That is then no longer in flight.
fn dependences(issue: &[Inst], in_flight: &mut InFlight) -> SmallVec<[Dependence; 3]> {
    let first = &issue[0];
    let format = first.op.format();
    // Memory instructions wait for the vector unit by themselves, and scalar ones for its writes of SGPRs.
    if format.is_vector_memory() || matches!(format, Format::Ds | Format::Pseudo) || waits_for_vgprs(first) {
        in_flight.clear();
    } else if !format.is_vector_alu() && first.named_registers().next().is_some() {
        let is_vector_write =
            |pending: &&Pending| pending.pipe == Pipe::Vector && !pending.register.class.is_per_lane();
        if let Some(latest) = in_flight.iter().filter(is_vector_write).map(|pending| pending.valus).min() {
            in_flight.retain(|pending| pending.pipe != Pipe::Vector || pending.valus < latest);
        }
    }
    if in_flight.is_empty() || Pipe::of(first.op).is_none() {
        return SmallVec::new();
    }
    let is_read = |dword: Physical| {
        issue
            .iter()
            .any(|inst| inst.read_regs().any(|reg| explicit(inst, reg.physical()).is_some_and(|it| it.overlaps(dword))))
    };
    let awaited: SmallVec<[Pending; 4]> = in_flight.extract_if(.., |pending| is_read(pending.register)).collect();
    let of = |pipe| awaited.iter().filter(move |pending| pending.pipe == pipe);
    let transcendental = of(Pipe::Transcendental).min_by_key(|pending| pending.transcendentals);
    // A transcendental result takes longer than any vector one from before it.
    let valu = of(Pipe::Vector).map(|pending| pending.valus).min();
    let valu = valu.filter(|&back| transcendental.is_none_or(|slow| back <= slow.valus));
    let all = [
        transcendental.map(|pending| Dependence::transcendental(pending.transcendentals)),
        valu.map(Dependence::valu),
        of(Pipe::Scalar).map(|pending| pending.cycles_left).max().map(Dependence::scalar),
    ];
    all.into_iter().flatten().collect()
}

fn waits_for_vgprs(inst: &Inst) -> bool {
    inst.op == Op::s_waitcnt_depctr && matches!(inst.uses[0], Operand::Const(fields) if fields & Depctr::VA_VDST == 0)
}

/// Issues an instruction or a pair.
fn advance(issue: &[Inst], in_flight: &mut InFlight) {
    let own_pipe = Pipe::of(issue[0].op);
    for (inst, pipe) in issue.iter().filter_map(|inst| Some((inst, own_pipe?))) {
        let cycles_left = latency(inst.op, pipe);
        for result in inst.defs.iter().filter_map(|def| explicit(inst, def.physical())) {
            in_flight.retain(|pending| !pending.register.overlaps(result));
            let dwords = result.indices().map(|index| Physical { index, width: 1, ..result });
            in_flight.extend(dwords.map(|register| Pending {
                register,
                pipe,
                cycles_left,
                valus: 0,
                transcendentals: 0,
            }));
        }
    }
    let cycles = match (issue[0].op, issue[0].uses.first()) {
        (Op::s_nop, Some(&Operand::Const(more))) => more as u8 + 1,
        _ => 1,
    };
    in_flight.retain_mut(|pending| {
        pending.cycles_left = pending.cycles_left.saturating_sub(cycles);
        pending.valus += u8::from(own_pipe == Some(Pipe::Vector));
        pending.transcendentals += u8::from(own_pipe == Some(Pipe::Transcendental));
        let can_be_named = match pending.pipe {
            Pipe::Vector => pending.valus <= Dependence::MOST_VALUS,
            Pipe::Transcendental => pending.transcendentals <= Dependence::MOST_TRANSCENDENTALS,
            Pipe::Scalar => true,
        };
        pending.cycles_left > 0 && can_be_named
    });
}

//! gfx11: a result that is still in the pipeline may be forwarded wrongly.

use wavelens_gcn::isa::{Depctr, Flags, Format, Type};
use wavelens_gcn::mir::Inst;

use super::{EXEC, Footprint, Scalars, first_name, physical, scalars, waits_for};

/// How many of each kind of instruction the wave has run.
#[derive(Clone, Copy, Default)]
struct Clock {
    vector: u64,
    transcendental: u64,
    exec_writes: u64,
}

#[derive(Clone)]
pub struct Forwarding {
    has_slow_transcendentals: bool,
    is_wave64: bool,
    now: Clock,
    /// Every vector instruction up to this one has finished.
    drained: u64,
    /// By VGPR: just after a vector instruction last wrote it, and whether that was a transcendental.
    written: [(Clock, bool); 256],
    read_as_masks: Scalars,
    /// Those of them that the scalar unit has since overwritten.
    stale: Scalars,
}

impl Forwarding {
    pub fn new(has_slow_transcendentals: bool, is_wave64: bool) -> Self {
        let (now, written) = (Clock::default(), [Default::default(); 256]);
        Self { has_slow_transcendentals, is_wave64, now, drained: 0, written, read_as_masks: 0, stale: 0 }
    }

    pub fn step(&mut self, inst: &Inst, footprint: &Footprint) -> Result<(), String> {
        let format = inst.op.format();
        if format.is_vector_alu() {
            self.check_sources(footprint)?;
            let is_transcendental = inst.op.has(Flags::TRANSCENDENTAL);
            self.now.vector += 1;
            self.now.transcendental += u64::from(is_transcendental);
            footprint
                .vector_writes
                .iter()
                .for_each(|&it| self.written[usize::from(it)] = (self.now, is_transcendental));
            if self.is_wave64 && footprint.reads & !EXEC != 0 {
                let masks = inst.uses.iter().zip(inst.op.info().uses()).filter(|(_, slot)| slot.ty == Type::Mask);
                self.read_as_masks = scalars(masks.filter_map(|(&mask, _)| physical(mask))) & !EXEC;
            }
        } else if format.is_vector_memory() || format == Format::Ds || waits_for(inst, Depctr::VA_VDST) {
            self.drained = self.now.vector;
        } else if format.is_scalar_alu() {
            if footprint.reads & self.stale != 0 {
                let name = first_name(footprint.reads & self.stale);
                return Err(format!("s_waitcnt_depctr 0xfffe is missing, as the lane mask {name} was overwritten"));
            }
            self.stale |= footprint.writes & self.read_as_masks;
            self.read_as_masks &= !footprint.writes;
            self.now.exec_writes += u64::from(footprint.writes & EXEC != 0);
        }
        if waits_for(inst, Depctr::SA_SDST) {
            (self.read_as_masks, self.stale) = (0, 0);
        }
        Ok(())
    }

    fn check_sources(&self, footprint: &Footprint) -> Result<(), String> {
        let sources = || {
            let all = footprint.vector_reads.iter().map(|&index| (index, self.written[usize::from(index)]));
            all.filter(|(_, (then, _))| then.vector > self.drained)
        };
        for (index, (then, is_transcendental)) in sources() {
            let between = self.now.vector - then.vector;
            let is_slow = is_transcendental && self.has_slow_transcendentals;
            if is_slow && between < 6 && self.now.transcendental - then.transcendental < 2 {
                return Err(format!("s_waitcnt_depctr 0x0fff is missing, as v{index} is a transcendental's result"));
            }
            let is_across_exec = |(_, (earlier, _)): (u16, (Clock, bool))| {
                earlier.exec_writes < then.exec_writes && then.vector - earlier.vector <= 3
            };
            if self.is_wave64 && between < 5 && sources().any(is_across_exec) {
                return Err(
                    "s_waitcnt_depctr 0x0fff is missing, as exec changed between the writes of two operands".into()
                );
            }
        }
        Ok(())
    }
}

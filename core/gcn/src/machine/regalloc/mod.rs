//! Register allocation: constraints become copies, copies are coalesced, and the groups that result are packed into
//! the registers of their class. What does not fit is split at calls, moved to AGPRs or spilled, and the round is repeated.

mod agprs;
mod assign;
mod check;
mod coalesce;
mod isolate;
mod occupancy;
mod ranges;
mod spill;
mod split;

use cranelift_entity::EntitySet;
use wavelens_ir::RemarkKind;
use wavelens_target::Subtarget;

use self::assign::Problem;
use self::coalesce::{Group, Groups};
use self::occupancy::{Footprint, Occupancy};
use self::ranges::Ranges;
use self::spill::Evictions;
use super::frame::{AcrossCalls, SpillArea};
use super::registers::{RegisterSet, Wave, allocatable_count, is_allocatable};
use super::reserved::reserved;
use crate::abi::{Callee, Convention, FRAME_POINTER, RETURN_ADDRESS, STACK_POINTER};
use crate::isa::Op;
use crate::mir::{Function, Inst, Kind, Operand, PerClass, Physical, RegClass, VReg};
use crate::{Context, Failure, Refusal};

/// The VGPRs that are at first kept free for reloads once something is spilled, and how many more in each further round.
/// Twice as many SGPRs are.
const FIRST_MARGIN: u16 = 4;
const MARGIN_STEP: u16 = 2;

const SPLIT_RULE: &str = "split-at-calls";

/// The virtual registers that get special treatment.
struct Roles {
    carriers: EntitySet<VReg>,
    whole_wave: EntitySet<VReg>,
    /// They stand in for a spilled register at one instruction.
    temporaries: EntitySet<VReg>,
}

/// Checks an allocation against the code before it. A program that never names [`Self::ON`] does not link the checker.
#[derive(Clone, Copy)]
pub struct AllocationChecker(fn(&Function, &Function, &Subtarget) -> Result<(), Failure>);

impl AllocationChecker {
    pub const ON: Self = Self(|before, after, subtarget| {
        check::check(before, after, &reserved(after, subtarget))
            .map_err(|(fault, block)| Failure::Internal(format!("bad register allocation in {block}: {fault}")))
    });
}

/// What the frame must provide for.
pub struct Allocation {
    pub spills: SpillArea,
    /// The vector registers that are written in inactive lanes too.
    pub whole_wave: RegisterSet,
    /// The scalar registers that the function overwrites and must give back.
    pub preserved: Vec<Physical>,
}

pub fn allocate(function: &mut Function, context: &mut Context) -> Result<Allocation, Failure> {
    let subtarget = context.subtarget;
    let whole_wave = isolate::prepare(function, Wave::of(subtarget));
    let original = context.verify_each.map(|checker| (checker, function.clone()));
    let mut roles = Roles { carriers: isolate::isolate(function), whole_wave, temporaries: EntitySet::new() };
    let requires_agprs = agprs::are_required(function);
    let limits = limits(subtarget, requires_agprs);
    // Most functions fit in their VGPRs, and need not be weighed for AGPRs.
    let mut uses_agprs = requires_agprs;
    let mut may_prefer_agprs = requires_agprs;
    let mut evictions = Evictions::default();
    let mut saves = 0;
    let mut margin = FIRST_MARGIN;
    let mut across_calls = AcrossCalls::CalleeSaved;
    loop {
        if uses_agprs {
            agprs::stage_sources(function, &mut roles);
        }
        let mut ranges = Ranges::new(function, &roles, subtarget);
        let mut undefined = ranges.undefined_copies.iter().peekable();
        let up_to_last = ranges.undefined_copies.last().map_or(0, |last| last + 1);
        let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
        for (number, inst) in insts.take(up_to_last).enumerate() {
            if undefined.next_if_eq(&&number).is_some() {
                inst.uses[0] = Operand::Undef;
            }
        }
        let mut groups = Groups::new(function, &mut ranges, &roles, subtarget);
        if uses_agprs {
            let better_off = agprs::weigh(function, &mut groups, context);
            if std::mem::take(&mut may_prefer_agprs) {
                spill::move_to_agprs(function, (&ranges, &groups), &better_off, &mut roles, context);
                continue;
            }
        }
        let mut spills = SpillArea::new(function, evictions.slots, saves, across_calls, uses_agprs, subtarget);
        function.frame.uses_scratch |= spills.uses_memory();
        let mut round = Round::new(function, &ranges, &groups, limits, context);
        let placed = round.place_all(&mut spills, margin);
        if placed.is_err() && across_calls == AcrossCalls::CalleeSaved && !function.frame.calls.is_empty() {
            across_calls = AcrossCalls::CallerSaved;
            continue;
        }
        let whole_wave = placed?;
        let preserved = round.preserved_scalars(function, &mut spills);
        let Round { places, mut unassigned, mut split, .. } = round;
        // A constant is cheaper to make again than to save.
        unassigned.extend(
            split.extract_if(.., |group| spill::is_constant(function, &ranges, &roles, &groups.groups[*group])),
        );
        let lacks_vgprs = unassigned.iter().any(|&group| groups.groups[group].class == RegClass::Vector);
        if lacks_vgprs && limits.accumulator > 0 && !uses_agprs {
            uses_agprs = true;
            continue;
        }
        let is_settled = unassigned.is_empty() && split.is_empty();
        if !unassigned.is_empty() {
            spill::spill(function, (&ranges, &groups), unassigned, &mut roles, &mut evictions, uses_agprs, context)?;
        }
        if !split.is_empty() {
            let mut chosen = EntitySet::new();
            chosen.extend(split.iter().flat_map(|&group| &groups.groups[group].members).copied());
            split::around_calls(function, &chosen, &roles, &mut evictions.slots);
            evictions.split += split.len();
        }
        if !is_settled {
            margin += MARGIN_STEP;
            continue;
        }
        if preserved.len() > saves {
            saves = preserved.len();
            continue;
        }
        rename(function, &groups, &places);
        if let Some((AllocationChecker(check), original)) = &original {
            check(original, function, subtarget)?;
        }
        for block in function.blocks.values_mut() {
            block.insts.retain(|inst| {
                inst.op != Op::p_copy || inst.uses[0] != inst.defs[0].into() && inst.uses[0] != Operand::Undef
            });
        }
        report(evictions, limits, context);
        return Ok(Allocation { spills, whole_wave, preserved });
    }
}

/// How many registers of each class the function may use.
fn limits(subtarget: &Subtarget, requires_agprs: bool) -> PerClass<u16> {
    let (vgprs, agprs) = subtarget.vector_budgets(requires_agprs);
    let sgprs = subtarget.max_sgprs().min(Physical::VCC.into());
    PerClass { scalar: sgprs as u16, vector: vgprs as u16, accumulator: agprs as u16 }
}

/// One attempt to place everything.
struct Round<'a> {
    ranges: &'a Ranges,
    groups: &'a [Group],
    limits: PerClass<u16>,
    callees_keep_agprs: bool,
    splits_at_calls: bool,
    /// The function's own convention, if it must give callee-saved registers back.
    callee_saves: Option<Convention>,
    reserved: RegisterSet,
    places: Vec<Option<u16>>,
    unassigned: Vec<usize>,
    /// The groups that have a place only if they are saved around calls.
    split: Vec<usize>,
}

impl<'a> Round<'a> {
    fn new(
        function: &Function,
        ranges: &'a Ranges,
        groups: &'a Groups,
        limits: PerClass<u16>,
        context: &Context,
    ) -> Self {
        Self {
            ranges,
            groups: &groups.groups,
            limits,
            callees_keep_agprs: context.subtarget.hardware().registers.has_unified_file,
            splits_at_calls: context.optimise && context.options.is_enabled(SPLIT_RULE),
            callee_saves: (function.kind == Kind::Callable).then_some(context.convention()),
            reserved: reserved(function, context.subtarget),
            places: vec![None; groups.groups.len()],
            unassigned: Vec::new(),
            split: Vec::new(),
        }
    }

    fn too_few(&self, class: RegClass) -> Refusal {
        let name = class.plural();
        Refusal::new(format!("the function needs more than the {} {name} that it may use", self.limits[class]))
    }

    /// Returns the whole-wave registers. They are set apart for the whole function, since the lanes that are off may
    /// have values in any other.
    fn place_all(&mut self, spills: &mut SpillArea, margin: u16) -> Result<RegisterSet, Refusal> {
        let mut off_limits = self.reserved;
        off_limits.extend(self.ranges.named.iter().copied());
        let mut whole_wave = RegisterSet::default();
        if self.groups.iter().any(|group| group.whole_wave) {
            for class in RegClass::PER_LANE {
                self.place(class, true, off_limits, 0)?;
            }
            for (group, place) in self.groups.iter().zip(&self.places) {
                whole_wave.extend(place.map(|index| group.at(index)));
            }
        }
        off_limits.union(&whole_wave);
        self.reserved.union(&whole_wave);
        let must_survive_calls = spills.across_calls == AcrossCalls::CalleeSaved;
        for helper in spills.helpers() {
            let width = helper.width;
            let mut candidates = (0..self.limits[helper.class] / u16::from(width))
                .map(|index| Physical { index: index * u16::from(width), ..*helper });
            let is_free = |register: &Physical| {
                let survives = |callee: &Callee| register.indices().all(|it| callee.preserves(register.class, it));
                !off_limits.overlaps(*register) && (!must_survive_calls || self.ranges.calls.keys().all(survives))
            };
            *helper = candidates.find(is_free).ok_or_else(|| self.too_few(helper.class))?;
            off_limits.insert(*helper);
            self.reserved.insert(*helper);
            if helper.class.is_per_lane() {
                whole_wave.insert(*helper);
            }
        }
        for class in RegClass::ALL {
            let margin = if class.is_per_lane() { margin } else { 2 * margin };
            self.place(class, false, self.reserved, margin)?;
        }
        Ok(whole_wave)
    }

    fn preserved_scalars(&self, function: &Function, spills: &mut SpillArea) -> Vec<Physical> {
        let Some(convention) = self.callee_saves else { return Vec::new() };
        let mut used = RegisterSet::default();
        used.extend(self.ranges.named.iter().copied().chain(spills.helpers().map(|helper| *helper)));
        for (group, place) in self.groups.iter().zip(&self.places) {
            used.extend(place.map(|index| group.at(index)));
        }
        [STACK_POINTER, FRAME_POINTER, RETURN_ADDRESS].into_iter().for_each(|register| used.remove(register));
        let mut clobbered = RegisterSet::default();
        let inline_asm =
            function.blocks.values().flat_map(|block| &block.insts).filter(|inst| inst.op == Op::p_inline_asm);
        clobbered.extend(inline_asm.flat_map(Inst::named_registers).filter(|&register| is_allocatable(register)));
        let is_lost = |register: Physical| {
            if clobbered.overlaps(register) && (register.overlaps(RETURN_ADDRESS) || register == FRAME_POINTER) {
                return true;
            }
            let lost_in_call = !function.frame.calls.is_empty()
                && (register.overlaps(RETURN_ADDRESS)
                    || register == FRAME_POINTER
                    || convention.preserves(RegClass::Scalar, register.index)
                        && self.ranges.calls.keys().any(|callee| !callee.preserves(RegClass::Scalar, register.index)));
            lost_in_call || used.overlaps(register) && convention.preserves(RegClass::Scalar, register.index)
        };
        (0..Physical::VCC).map(|index| Physical::scalar(index, 1)).filter(|&register| is_lost(register)).collect()
    }

    /// Where the code names registers itself, and what its calls overwrite.
    fn taken_by_the_code(&self, class: RegClass) -> Occupancy {
        let mut taken = Occupancy::new(self.ranges.positions);
        let mut footprint = Footprint::default();
        for (register, positions) in self.ranges.fixed.iter().filter(|(register, _)| register.class == class) {
            taken.outline(&mut footprint, register.index, positions.clone());
        }
        taken.take(&footprint, 0);
        for (callee, positions) in &self.ranges.calls {
            footprint.clear();
            positions.iter().for_each(|&position| taken.outline(&mut footprint, 0, position..position + 1));
            let loses_all = class == RegClass::Accumulator && !self.callees_keep_agprs;
            for index in (0..allocatable_count(class)).filter(|&index| loses_all || !callee.preserves(class, index)) {
                taken.take(&footprint, index);
            }
        }
        taken
    }

    /// The registers of a class, with those last that the function would have to save and restore.
    fn by_cost(&self, class: RegClass) -> Vec<u16> {
        let all = 0..self.limits[class];
        let Some(convention) = self.callee_saves else { return all.collect() };
        let (mut free, mut saved) = (Vec::with_capacity(all.len()), Vec::with_capacity(all.len()));
        for index in all {
            if convention.preserves(class, index) { saved.push(index) } else { free.push(index) }
        }
        free.append(&mut saved);
        free
    }

    fn place(&mut self, class: RegClass, whole_wave: bool, reserved: RegisterSet, margin: u16) -> Result<(), Refusal> {
        if self.groups.iter().all(|group| group.class != class) {
            return Ok(());
        }
        let limit = self.limits[class];
        let taken = self.taken_by_the_code(class);
        let by_cost = self.by_cost(class);
        let named = self.ranges.named.iter().filter(|register| register.class == class);
        let named_top = named.map(|register| register.indices().end).max().unwrap_or(0);
        // An AGPR that a callee preserves is a better home than memory.
        let may_split = self.splits_at_calls
            && (class == RegClass::Scalar || class == RegClass::Vector && !self.callees_keep_agprs);
        let calls = if may_split { &self.ranges.call_weights[..] } else { &[] };
        let problem = Problem { class, groups: self.groups, taken, reserved, limit, named_top, by_cost, calls };
        let placement = problem.solve(|group| group.whole_wave == whole_wave, margin);
        if placement.unassigned.iter().any(|&group| !self.groups[group].spillable) {
            return Err(self.too_few(class));
        }
        self.places.iter_mut().zip(placement.places).for_each(|(place, new)| *place = new.or(*place));
        self.unassigned.extend(placement.unassigned);
        self.split.extend(placement.split);
        Ok(())
    }
}

fn rename(function: &mut Function, groups: &Groups, places: &[Option<u16>]) {
    let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
    insts.flat_map(Inst::regs_mut).for_each(|reg| {
        if let Some((group, offset)) = groups.locate(*reg) {
            let index = places[group].expect("every register that is named has a place") + offset;
            *reg = Physical { class: reg.class(), index, width: reg.width() }.into();
        }
    });
    function.vregs.clear();
}

fn report(
    Evictions { slots, to_agprs, rematerialised, split }: Evictions,
    limits: PerClass<u16>,
    context: &mut Context,
) {
    if to_agprs > 0 {
        context.remark(RemarkKind::Applied, "use-agprs", None, || {
            format!("The vector values do not fit in {} VGPRs, so some are kept in AGPRs.", limits.vector)
        });
    }
    for (class, kind, place) in
        [(RegClass::Scalar, "scalar", "lanes of VGPRs"), (RegClass::Vector, "vector", "scratch memory")]
    {
        let count = slots[class];
        if count > 0 {
            context.remark(RemarkKind::Warning, "spill", None, || {
                let mut room = format!("{} {}", limits[class], class.plural());
                if class.is_per_lane() && limits.accumulator > 0 {
                    room += &format!(" and {} AGPRs", limits.accumulator);
                }
                format!("The {kind} values do not fit in {room}, so {count} dwords are kept in {place}.")
            });
        }
    }
    if split > 0 {
        context.remark(RemarkKind::Applied, SPLIT_RULE, None, || {
            format!("Values that no register keeps across a call, and that are saved only around calls: {split}.")
        });
    }
    if rematerialised > 0 {
        context.remark(RemarkKind::Applied, "rematerialise", None, || {
            format!("{rematerialised} constants are made again at each use, to free their registers.")
        });
    }
}

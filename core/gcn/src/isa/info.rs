//! One row of the table, and the notation in which rows are written.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavelens_model::{Feature, Generation};
use wavelens_target::Family;

use super::families::Families;
use super::table::{HELP, TABLE};
use super::{Class, Op, Slot, Type};
use crate::Unit;
use crate::mir::{Encoding, Inst};

/// The encoding, under its name in AMD's manuals. `Vop1`, `Vop2` and `Vopc` mostly have a long form too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pseudo,
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// MFMA and WMMA, which are encoded as VOP3P but give its fields other meanings.
    Matrix,
    Ds,
    Flat,
    Global,
    Scratch,
    Buffer,
    TypedBuffer,
}

impl Format {
    pub const fn is_scalar_alu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp)
    }

    pub const fn is_vector_alu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Matrix)
    }

    /// Flat, global, scratch and buffer instructions; not those of LDS.
    pub const fn is_vector_memory(self) -> bool {
        matches!(self, Self::Flat | Self::Global | Self::Scratch) || self.is_buffer()
    }

    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::Buffer | Self::TypedBuffer)
    }

    /// `None` for a pseudo-instruction.
    pub const fn unit(self) -> Option<Unit> {
        match self {
            Self::Pseudo => None,
            Self::Smem => Some(Unit::Scalar),
            _ if self.is_scalar_alu() => Some(Unit::Scalar),
            _ => Some(Unit::Vector),
        }
    }
}

macro_rules! flags {
    ($($(#[doc = $doc:literal])* $name:ident = $bits:expr;)*) => {
        bitflags::bitflags! {
            /// What an instruction does beyond its operands.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Flags: u32 {
                $($(#[doc = $doc])* const $name = $bits;)*
            }
        }

        /// The bare names, for the table.
        #[allow(dead_code, reason = "not every flag is named by a row")]
        pub(super) mod flags {
            $(pub const $name: super::Flags = super::Flags::$name;)*
        }
    };
}

flags! {
    READS_SCC = 1;
    WRITES_SCC = 1 << 1;
    READS_VCC = 1 << 2;
    READS_M0 = 1 << 3;
    WRITES_M0 = 1 << 4;
    /// Every vector instruction has it, but for those with `IGNORES_EXEC`.
    READS_EXEC = 1 << 5;
    WRITES_EXEC = 1 << 6;
    IGNORES_EXEC = 1 << 7;
    /// It also reads its first result's register: see [`Inst::tied`].
    TIED = 1 << 8;
    LOADS = 1 << 9;
    STORES = 1 << 10;
    /// It must stay, and stay in order, though its results are unused.
    SIDE_EFFECTS = 1 << 11;
    /// It may go on elsewhere than at the next instruction. A call does not count.
    BRANCH = 1 << 12;
    /// A lane's result depends on other lanes, or on which are active.
    CROSS_LANE = 1 << 13;
    TRANSCENDENTAL = 1 << 14;
    /// Its constant-bus limit is one on every processor.
    ONE_SCALAR = 1 << 15;
    /// Its long form takes `op_sel`, on gfx9 too.
    OP_SEL = 1 << 16;
    /// Each source is a float or, by `op_sel_hi`, a half.
    MIX = 1 << 17;
    /// An LDS access to two places, each with its own offset.
    PAIRED = 1 << 18;
    /// An integer instruction that `clamp` makes saturate.
    SATURATES = 1 << 20;
    /// It works on the two halves of its operands apart, and `op_sel` and `neg` choose and negate them.
    PACKED = 1 << 21;
    /// It tests the class of a float, and computes nothing.
    CLASSIFIES = 1 << 22;
    /// It writes part of its result before it has read all its operands, so the two must not overlap.
    EARLY_CLOBBER = 1 << 23;
    /// It has a short encoding, but no DPP form.
    NO_DPP = 1 << 24;
    /// A load whose data goes to LDS, at M0 plus the lane's place.
    TO_LDS = 1 << 25;
    /// A float instruction that takes neither `clamp` nor `omod`.
    UNCLAMPED = 1 << 26;
    /// Its source is one or two 8-bit floats, which SDWA or `byte_sel` chooses. SDWA cannot place its result.
    FROM_FP8 = 1 << 27;
    /// Includes `LOADS` and `STORES`.
    ATOMIC = 1 << 19 | 1 << 9 | 1 << 10;
    /// `READS_EXEC`, `WRITES_EXEC` and `WRITES_SCC`.
    SAVES_EXEC = 1 << 5 | 1 << 6 | 1 << 1;
}

/// All that is known of one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub op: Op,
    pub format: Format,
    pub flags: Flags,
    /// What computes the same with the first two operands exchanged. It may be unavailable.
    pub commuted: Option<Op>,
    /// LLVM's predicate: the first and last generations that can encode it, and the features that it needs.
    pub first: Generation,
    pub last: Generation,
    pub(super) features: [Option<Feature>; 3],
    /// Those that can encode it.
    families: Families,
    /// Those that have it outside the predicate's generations, and so without a generation's feature.
    others: Families,
    /// The variant's own name, and those that it has in the families of `renamed`, where the later one wins.
    mnemonics: [&'static str; 3],
    renamed: [Families; 2],
    /// Those in which it has a 32-bit vector encoding.
    short: Families,
    long: bool,
    /// Those in which the assembler has a long encoding that the table leaves out.
    omitted_long: Families,
    slots: [Slot; 6],
    def_count: u8,
    slot_count: u8,
}

/// Starts a group of rows. The signature is `results = operands`, each a type (`b16 b32 b64 i64 b96 … b1024`,
/// `f16 bf16 f32 f64`, packed `2b16 2f16 2bf16 2f32`) in the format's usual class, or after `s:` (SGPR), `v:` (VGPR),
/// `a:` (AGPR), `va:` (either), `vac:` (either, or an inline constant), `c:` (SGPR or constant), `literal:` or `base:`;
/// or one of `mask`, `imm`, `lane`, `label`, `address` and `offset`. See [`Class`].
pub(super) const fn row(format: Format, signature: &str) -> Info {
    let vector = matches!(format.unit(), Some(Unit::Vector));
    let has_short = matches!(format, Format::Vop1 | Format::Vop2 | Format::Vopc);
    let mut info = Info {
        op: Op::p_phi,
        format,
        flags: if vector { Flags::READS_EXEC } else { Flags::empty() },
        commuted: None,
        first: Generation::Gfx9,
        last: Generation::Gfx12,
        features: [None; 3],
        families: Families::DEFAULT,
        others: Families::NONE,
        mnemonics: [""; 3],
        renamed: [Families::NONE; 2],
        short: if has_short { Families::DEFAULT } else { Families::NONE },
        long: true,
        omitted_long: Families::NONE,
        slots: [Slot { class: Class::Any, ty: Type::B32 }; 6],
        def_count: 0,
        slot_count: 0,
    };
    let mut usual = if vector { Class::Vgpr } else { Class::Sgpr };
    let mut rest = signature.as_bytes();
    while !rest.is_empty() {
        let mut length = 0;
        while length < rest.len() && rest[length] != b' ' {
            length += 1;
        }
        let (word, tail) = rest.split_at(length);
        rest = tail.trim_ascii_start();
        if let b"=" = word {
            info.def_count = info.slot_count;
            if format.is_vector_alu() {
                usual = Class::Any;
            } else if format.is_scalar_alu() {
                usual = Class::Scalar;
            }
        } else {
            info.slots[info.slot_count as usize] = Slot::parse(word, usual);
            info.slot_count += 1;
        }
    }
    info
}

pub(super) const fn pseudo() -> Info {
    row(Format::Pseudo, "=")
}

/// The notation of the table.
impl Info {
    pub(super) const fn named(self, op: Op, name: &'static str) -> Self {
        Self { op, mnemonics: [name, "", ""], ..self }
    }

    /// Its mnemonic from gfx90a on.
    pub(super) const fn gfx90a(self, name: &'static str) -> Self {
        self.renamed(Families::since(Family::Gfx90a), name)
    }

    /// Its mnemonic from gfx942 on.
    pub(super) const fn gfx942(self, name: &'static str) -> Self {
        self.renamed(Families::since(Family::Gfx942), name)
    }

    /// Its mnemonic from gfx10 on.
    pub(super) const fn gfx10(self, name: &'static str) -> Self {
        self.renamed(Families::since(Family::Gfx10), name)
    }

    /// Its mnemonic from gfx11 on.
    pub(super) const fn gfx11(self, name: &'static str) -> Self {
        self.renamed(Families::since(Family::Gfx11), name)
    }

    /// Its mnemonic from gfx12 on.
    pub(super) const fn gfx12(self, name: &'static str) -> Self {
        self.renamed(Families::since(Family::Gfx12), name)
    }

    /// A load to LDS that these families write as an ordinary load with no result, followed by `lds`.
    pub(super) const fn written_as(self, load: &'static str, families: &[Family]) -> Self {
        self.renamed(Families::of(families), load)
    }

    const fn renamed(mut self, families: Families, name: &'static str) -> Self {
        let mut free = 0;
        while !self.renamed[free].is_empty() {
            free += 1;
        }
        self.renamed[free] = families;
        self.mnemonics[free + 1] = name;
        self
    }

    pub(super) const fn with(mut self, mut flags: &[Flags]) -> Self {
        while let [first, rest @ ..] = flags {
            self.flags = self.flags.union(*first);
            flags = rest;
        }
        if self.flags.contains(Flags::IGNORES_EXEC) {
            self.flags = self.flags.difference(Flags::READS_EXEC);
        }
        self
    }

    pub(super) const fn commutes(self) -> Self {
        self.twin(self.op)
    }

    pub(super) const fn twin(self, twin: Op) -> Self {
        Self { commuted: Some(twin), ..self }
    }

    pub(super) const fn needs(mut self, feature: Feature) -> Self {
        let mut free = 0;
        while self.features[free].is_some() {
            free += 1;
        }
        self.features[free] = Some(feature);
        self
    }

    /// Introduced by this family, whose feature it therefore needs too.
    pub(super) const fn since(self, first: Family) -> Self {
        self.only_from(first).needs(match first {
            Family::Gfx9 => Feature::Gfx9Insts,
            Family::Gfx908 => Feature::MaiInsts,
            Family::Gfx90a => Feature::Gfx90aInsts,
            Family::Gfx942 => Feature::Gfx940Insts,
            Family::Gfx10 => Feature::Gfx10Insts,
            Family::Gfx11 => Feature::Gfx11Insts,
            Family::Gfx12 => Feature::Gfx12Insts,
        })
    }

    /// Part of how a family works, such as its wave32 masks and its counters, so no feature switches it.
    pub(super) const fn only_from(self, first: Family) -> Self {
        Self { first: first.generation(), families: self.families.intersection(Families::since(first)), ..self }
    }

    pub(super) const fn until(self, last: Family) -> Self {
        Self { last: last.generation(), families: self.families.intersection(Families::until(last)), ..self }
    }

    /// Exactly these families have it. The oldest comes first.
    pub(super) const fn only(self, families: &[Family]) -> Self {
        Self { first: families[0].generation(), families: Families::of(families), ..self }
    }

    /// CDNA has it too, from this family on, though the predicate names a later generation.
    pub(super) const fn also_from(self, first: Family) -> Self {
        Self { others: Families::since(first), ..self }
    }

    pub(super) const fn short_on(self, families: &[Family]) -> Self {
        Self { short: Families::of(families), ..self }
    }

    /// Only its short encoding is described, though CDNA has a long one too and so writes `_e32`.
    pub(super) const fn long_omitted(self) -> Self {
        Self { long: false, omitted_long: Families::since(Family::Gfx908), ..self }
    }

    pub(super) const fn short_in(self, first: Family, last: Family) -> Self {
        Self { short: Families::since(first).intersection(Families::until(last)), ..self }
    }

    pub(super) const fn short_only(self) -> Self {
        Self { long: false, ..self }
    }
}

impl Info {
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether the family can encode it. A processor may still lack one of its [features](Info::features).
    pub fn exists_on(&self, family: Family) -> bool {
        self.families.contains(family) || self.others.contains(family)
    }

    pub fn mnemonic(&self, family: Family) -> &'static str {
        let renaming = self.renamed.iter().rposition(|families| families.contains(family));
        self.mnemonics[renaming.map_or(0, |index| index + 1)]
    }

    /// The features that it needs.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        self.features.iter().map_while(|&feature| feature)
    }

    /// The features that it needs in one family.
    pub fn features_on(&self, family: Family) -> impl Iterator<Item = Feature> {
        let is_other = self.others.contains(family);
        self.features()
            .filter(move |feature| !(is_other && matches!(feature, Feature::Gfx10Insts | Feature::Gfx11Insts)))
    }

    /// Whether its mnemonic ends in `_e32` or `_e64`.
    pub fn has_suffix(&self, family: Family) -> bool {
        self.has_both_encodings(family) || self.omitted_long.contains(family)
    }

    /// The class of a result (`None`) or of an operand in one family. With a unified file, the data of a memory
    /// instruction can be in AGPRs.
    pub fn class_on(&self, family: Family, class: Class, operand: Option<usize>) -> Class {
        if class != Class::Vgpr || self.format.is_vector_alu() || !family.description().registers.has_unified_file {
            return class;
        }
        let is_address = operand == Some(0) && matches!(self.format, Format::Ds | Format::Flat);
        if is_address { class } else { Class::VgprOrAgpr }
    }

    /// Whether it has a 32-bit vector encoding.
    pub fn has_short(&self, family: Family) -> bool {
        self.short.contains(family)
    }

    /// Whether it has both a short and a long vector encoding, so that `Modifiers::encoding` chooses.
    pub fn has_both_encodings(&self, family: Family) -> bool {
        self.long && self.has_short(family)
    }

    /// Whether this use of it is in a 32-bit vector encoding, perhaps with a word of DPP or SDWA after it.
    pub fn is_short(&self, inst: &Inst) -> bool {
        !self.long || inst.modifiers.encoding == Encoding::Short
    }

    pub fn defs(&self) -> &[Slot] {
        &self.slots[..self.def_count.into()]
    }

    pub fn uses(&self) -> &[Slot] {
        &self.slots[self.def_count.into()..self.slot_count.into()]
    }

    /// The places of the results and of the operands, in the form that has a result or has none. An atomic need not
    /// return and `v_cmpx` has no result from gfx10; a buffer atomic that returns has its data as the tied operand.
    pub fn slots(&self, has_result: bool) -> (&[Slot], &[Slot]) {
        let optional = match self.format {
            Format::Flat | Format::Global => self.has(Flags::ATOMIC),
            Format::Vopc => self.has(Flags::WRITES_EXEC),
            Format::Buffer if has_result && self.has(Flags::ATOMIC) => return self.uses().split_at(1),
            _ => false,
        };
        (if optional && !has_result { &[] } else { self.defs() }, self.uses())
    }
}

impl Op {
    pub fn info(self) -> &'static Info {
        &TABLE[self as usize]
    }

    pub fn all() -> impl Iterator<Item = Op> {
        TABLE.iter().map(|info| info.op)
    }

    /// What it does, in a few words.
    pub fn help(self) -> &'static str {
        HELP[self as usize]
    }

    /// The variant's own name.
    pub fn name(self) -> &'static str {
        self.info().mnemonics[0]
    }

    /// Finds an instruction by its mnemonic in any family, without a suffix such as `_e32`.
    pub fn named(mnemonic: &str) -> Option<Op> {
        static BY_NAME: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
            // A load to LDS borrows its other names from an ordinary load.
            let names = |info: &'static Info| &info.mnemonics[..if info.has(Flags::TO_LDS) { 1 } else { 3 }];
            let pairs = TABLE.iter().flat_map(|info| names(info).iter().map(|&name| (name, info.op)));
            pairs.filter(|(name, _)| !name.is_empty()).collect()
        });
        BY_NAME.get(mnemonic).copied()
    }

    /// The load to LDS that is written as this load followed by `lds`.
    pub fn with_lds(self) -> Option<Op> {
        TABLE.iter().find(|info| info.has(Flags::TO_LDS) && info.mnemonics[1] == self.name()).map(|info| info.op)
    }

    pub fn format(self) -> Format {
        self.info().format
    }

    /// Whether its result depends on the number of the lane, though it reads no other lane.
    pub fn reads_lane_number(self) -> bool {
        matches!(self, Op::v_mbcnt_lo_u32_b32 | Op::v_mbcnt_hi_u32_b32)
    }

    /// Whether it exchanges lanes between its two results.
    pub fn swaps_lanes(self) -> bool {
        matches!(self, Op::v_permlane16_swap_b32 | Op::v_permlane32_swap_b32)
    }

    /// Whether it has all of these flags.
    pub fn has(self, flags: Flags) -> bool {
        self.info().has(flags)
    }
}

//! The intrinsics that passes, engines or the back end understand by identity. Any other is known only by name.

use std::fmt::Write;

use crate::module::Module;
use crate::types::{FloatKind, Type, TypeKind};

crate::instruction::keywords! {
    Intrinsic {
        Abs = "llvm.abs",
        SMax = "llvm.smax",
        SMin = "llvm.smin",
        UMax = "llvm.umax",
        UMin = "llvm.umin",
        SCmp = "llvm.scmp",
        UCmp = "llvm.ucmp",
        Ctpop = "llvm.ctpop",
        Ctlz = "llvm.ctlz",
        Cttz = "llvm.cttz",
        Bswap = "llvm.bswap",
        BitReverse = "llvm.bitreverse",
        Fshl = "llvm.fshl",
        Fshr = "llvm.fshr",
        SAddSat = "llvm.sadd.sat",
        UAddSat = "llvm.uadd.sat",
        SSubSat = "llvm.ssub.sat",
        USubSat = "llvm.usub.sat",
        SShlSat = "llvm.sshl.sat",
        UShlSat = "llvm.ushl.sat",
        SAddOverflow = "llvm.sadd.with.overflow",
        UAddOverflow = "llvm.uadd.with.overflow",
        SSubOverflow = "llvm.ssub.with.overflow",
        USubOverflow = "llvm.usub.with.overflow",
        SMulOverflow = "llvm.smul.with.overflow",
        UMulOverflow = "llvm.umul.with.overflow",

        FAbs = "llvm.fabs",
        CopySign = "llvm.copysign",
        Canonicalize = "llvm.canonicalize",
        Sqrt = "llvm.sqrt",
        Fma = "llvm.fma",
        FMulAdd = "llvm.fmuladd",
        MinNum = "llvm.minnum",
        MaxNum = "llvm.maxnum",
        Minimum = "llvm.minimum",
        Maximum = "llvm.maximum",
        MinimumNum = "llvm.minimumnum",
        MaximumNum = "llvm.maximumnum",
        Floor = "llvm.floor",
        Ceil = "llvm.ceil",
        Trunc = "llvm.trunc",
        Rint = "llvm.rint",
        NearbyInt = "llvm.nearbyint",
        Round = "llvm.round",
        RoundEven = "llvm.roundeven",
        LRound = "llvm.lround",
        LlRound = "llvm.llround",
        LRint = "llvm.lrint",
        LlRint = "llvm.llrint",
        Sin = "llvm.sin",
        Cos = "llvm.cos",
        Exp = "llvm.exp",
        Exp2 = "llvm.exp2",
        Exp10 = "llvm.exp10",
        Log = "llvm.log",
        Log2 = "llvm.log2",
        Log10 = "llvm.log10",
        Pow = "llvm.pow",
        Powi = "llvm.powi",
        Ldexp = "llvm.ldexp",
        Frexp = "llvm.frexp",
        Modf = "llvm.modf",
        IsFpClass = "llvm.is.fpclass",
        FpToSiSat = "llvm.fptosi.sat",
        FpToUiSat = "llvm.fptoui.sat",
        ConvertToFp16 = "llvm.convert.to.fp16",
        ConvertFromFp16 = "llvm.convert.from.fp16",
        ArithmeticFence = "llvm.arithmetic.fence",

        ReduceAdd = "llvm.vector.reduce.add",
        ReduceMul = "llvm.vector.reduce.mul",
        ReduceAnd = "llvm.vector.reduce.and",
        ReduceOr = "llvm.vector.reduce.or",
        ReduceXor = "llvm.vector.reduce.xor",
        ReduceSMax = "llvm.vector.reduce.smax",
        ReduceSMin = "llvm.vector.reduce.smin",
        ReduceUMax = "llvm.vector.reduce.umax",
        ReduceUMin = "llvm.vector.reduce.umin",
        ReduceFAdd = "llvm.vector.reduce.fadd",
        ReduceFMul = "llvm.vector.reduce.fmul",
        ReduceFMax = "llvm.vector.reduce.fmax",
        ReduceFMin = "llvm.vector.reduce.fmin",
        ReduceFMaximum = "llvm.vector.reduce.fmaximum",
        ReduceFMinimum = "llvm.vector.reduce.fminimum",

        Memcpy = "llvm.memcpy",
        MemcpyInline = "llvm.memcpy.inline",
        Memmove = "llvm.memmove",
        Memset = "llvm.memset",
        MemsetInline = "llvm.memset.inline",
        LifetimeStart = "llvm.lifetime.start",
        LifetimeEnd = "llvm.lifetime.end",
        InvariantStart = "llvm.invariant.start",
        InvariantEnd = "llvm.invariant.end",
        LaunderInvariantGroup = "llvm.launder.invariant.group",
        StripInvariantGroup = "llvm.strip.invariant.group",
        PtrMask = "llvm.ptrmask",
        Prefetch = "llvm.prefetch",
        StackSave = "llvm.stacksave",
        StackRestore = "llvm.stackrestore",
        ObjectSize = "llvm.objectsize",
        IsConstant = "llvm.is.constant",

        Assume = "llvm.assume",
        Expect = "llvm.expect",
        DoNothing = "llvm.donothing",
        SideEffect = "llvm.sideeffect",
        Trap = "llvm.trap",
        DebugTrap = "llvm.debugtrap",
        NoAliasScopeDecl = "llvm.experimental.noalias.scope.decl",
        ConvergenceEntry = "llvm.experimental.convergence.entry",
        ConvergenceAnchor = "llvm.experimental.convergence.anchor",
        ConvergenceLoop = "llvm.experimental.convergence.loop",

        WorkitemIdX = "llvm.amdgcn.workitem.id.x",
        WorkitemIdY = "llvm.amdgcn.workitem.id.y",
        WorkitemIdZ = "llvm.amdgcn.workitem.id.z",
        WorkgroupIdX = "llvm.amdgcn.workgroup.id.x",
        WorkgroupIdY = "llvm.amdgcn.workgroup.id.y",
        WorkgroupIdZ = "llvm.amdgcn.workgroup.id.z",
        DispatchPtr = "llvm.amdgcn.dispatch.ptr",
        DispatchId = "llvm.amdgcn.dispatch.id",
        QueuePtr = "llvm.amdgcn.queue.ptr",
        ImplicitArgPtr = "llvm.amdgcn.implicitarg.ptr",
        KernargSegmentPtr = "llvm.amdgcn.kernarg.segment.ptr",
        WavefrontSize = "llvm.amdgcn.wavefrontsize",
        GroupStaticSize = "llvm.amdgcn.groupstaticsize",
        IsShared = "llvm.amdgcn.is.shared",
        IsPrivate = "llvm.amdgcn.is.private",

        If = "llvm.amdgcn.if",
        Else = "llvm.amdgcn.else",
        IfBreak = "llvm.amdgcn.if.break",
        Loop = "llvm.amdgcn.loop",
        EndCf = "llvm.amdgcn.end.cf",
        DivergentUnreachable = "llvm.amdgcn.unreachable",
        EndPgm = "llvm.amdgcn.endpgm",
        Kill = "llvm.amdgcn.kill",
        Barrier = "llvm.amdgcn.s.barrier",
        WaveBarrier = "llvm.amdgcn.wave.barrier",

        Ballot = "llvm.amdgcn.ballot",
        InverseBallot = "llvm.amdgcn.inverse.ballot",
        WaveICmp = "llvm.amdgcn.icmp",
        WaveFCmp = "llvm.amdgcn.fcmp",
        MbcntLo = "llvm.amdgcn.mbcnt.lo",
        MbcntHi = "llvm.amdgcn.mbcnt.hi",
        ReadFirstLane = "llvm.amdgcn.readfirstlane",
        ReadLane = "llvm.amdgcn.readlane",
        WriteLane = "llvm.amdgcn.writelane",
        Permlane16 = "llvm.amdgcn.permlane16",
        PermlaneX16 = "llvm.amdgcn.permlanex16",
        Permlane64 = "llvm.amdgcn.permlane64",
        DsPermute = "llvm.amdgcn.ds.permute",
        DsBPermute = "llvm.amdgcn.ds.bpermute",
        DsSwizzle = "llvm.amdgcn.ds.swizzle",
        UpdateDpp = "llvm.amdgcn.update.dpp",
        MovDpp = "llvm.amdgcn.mov.dpp",
        MovDpp8 = "llvm.amdgcn.mov.dpp8",
        SetInactive = "llvm.amdgcn.set.inactive",
        StrictWwm = "llvm.amdgcn.strict.wwm",
        Wwm = "llvm.amdgcn.wwm",

        Rcp = "llvm.amdgcn.rcp",
        Rsq = "llvm.amdgcn.rsq",
        RsqClamp = "llvm.amdgcn.rsq.clamp",
        NativeSqrt = "llvm.amdgcn.sqrt",
        NativeSin = "llvm.amdgcn.sin",
        NativeCos = "llvm.amdgcn.cos",
        NativeExp2 = "llvm.amdgcn.exp2",
        NativeLog = "llvm.amdgcn.log",
        Fract = "llvm.amdgcn.fract",
        FMed3 = "llvm.amdgcn.fmed3",
        Class = "llvm.amdgcn.class",
        FrexpMant = "llvm.amdgcn.frexp.mant",
        FrexpExp = "llvm.amdgcn.frexp.exp",
        NativeLdexp = "llvm.amdgcn.ldexp",
        DivScale = "llvm.amdgcn.div.scale",
        DivFmas = "llvm.amdgcn.div.fmas",
        DivFixup = "llvm.amdgcn.div.fixup",
        FDivFast = "llvm.amdgcn.fdiv.fast",
        FMulLegacy = "llvm.amdgcn.fmul.legacy",
        FMadFtz = "llvm.amdgcn.fmad.ftz",
        CvtPkRtz = "llvm.amdgcn.cvt.pkrtz",

        UBfe = "llvm.amdgcn.ubfe",
        SBfe = "llvm.amdgcn.sbfe",
        MulI24 = "llvm.amdgcn.mul.i24",
        MulU24 = "llvm.amdgcn.mul.u24",
        MulHiI24 = "llvm.amdgcn.mulhi.i24",
        MulHiU24 = "llvm.amdgcn.mulhi.u24",
        Perm = "llvm.amdgcn.perm",
        AlignByte = "llvm.amdgcn.alignbyte",
    }
}

impl Intrinsic {
    /// Recognises a full name, with or without its type suffixes.
    pub fn from_name(mut name: &str) -> Option<Self> {
        name.strip_prefix("llvm.")?;
        loop {
            if let Some(intrinsic) = Self::from_keyword(name) {
                return Some(intrinsic);
            }
            name = name.rsplit_once('.').filter(|(_, suffix)| is_type_suffix(suffix))?.0;
        }
    }
}

fn is_type_suffix(suffix: &str) -> bool {
    let sized =
        |prefix| suffix.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()));
    ["i", "f", "bf", "p", "v", "a", "nxv", "ppcf"].into_iter().any(sized)
        || suffix.starts_with("sl_")
        || suffix.starts_with("s_")
}

impl Module {
    /// An intrinsic's name with a suffix for each overloaded type, as in `llvm.smax.v2i32`.
    pub fn overloaded_name(&self, intrinsic: Intrinsic, overloads: &[Type]) -> String {
        let mut name = intrinsic.keyword().to_owned();
        for &ty in overloads {
            name.push('.');
            self.mangle(ty, &mut name);
        }
        name
    }

    fn mangle(&self, ty: Type, name: &mut String) {
        // Writing to a string cannot fail.
        let _ = match self.types[ty] {
            TypeKind::Array { element, len } => write!(name, "a{len}").map(|()| self.mangle(element, name)),
            TypeKind::NamedStruct(struct_name) => write!(name, "s_{}s", self.text(struct_name)),
            TypeKind::Struct { ref fields, .. } => {
                name.push_str("sl_");
                fields.iter().for_each(|&field| self.mangle(field, name));
                write!(name, "s")
            }
            TypeKind::Float(FloatKind::PpcFp128) => write!(name, "ppcf128"),
            TypeKind::Int(bits) => write!(name, "i{bits}"),
            TypeKind::Float(FloatKind::BFloat) => write!(name, "bf16"),
            TypeKind::Float(kind) => write!(name, "f{}", kind.bits()),
            TypeKind::Pointer(space) => write!(name, "p{space}"),
            TypeKind::Vector { element, len, scalable } => {
                write!(name, "{}v{len}", if scalable { "nx" } else { "" }).map(|()| self.mangle(element, name))
            }
            _ => Ok(()),
        };
    }
}

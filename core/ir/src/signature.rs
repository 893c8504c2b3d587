//! The signature of each [`Intrinsic`], and matching a function type against it.

use smallvec::SmallVec;

use crate::intrinsic::Intrinsic;
use crate::types::{Type, TypeKind, Types};

impl Intrinsic {
    /// The results, `=`, and the parameters.
    ///
    /// A capital letter is an overloaded type, which the name spells out: `I` integers, `F` floats and `Q` pointers,
    /// scalar or vector; `S` a scalar integer, `P` a scalar pointer; `V` a vector of integers, `W` of floats; `A`
    /// anything. A digit repeats the overloaded type of that index, `e` is the element of the first, and `b` is `i1`
    /// in its shape. `~` asks for as many lanes as the first has, and `#` for a constant.
    fn signature(self) -> &'static str {
        use Intrinsic::*;
        match self {
            Ctpop | Bswap | BitReverse => "I = 0",
            Abs | Ctlz | Cttz => "I = 0 #i1",
            SMax | SMin | UMax | UMin | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat | Expect => "I = 0 0",
            SCmp | UCmp => "I = ~I 1",
            Fshl | Fshr => "I = 0 0 0",
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => "I b = 0 0",

            FAbs | Canonicalize | Sqrt | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Sin | Cos
            | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | ArithmeticFence | Rcp | Rsq | RsqClamp | NativeSqrt
            | NativeSin | NativeCos | NativeExp2 | NativeLog | Fract | FrexpMant => "F = 0",
            CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | Pow => "F = 0 0",
            Fma | FMulAdd | FMed3 | DivFixup | FMadFtz => "F = 0 0 0",
            LRound | LlRound | LRint | LlRint | FpToSiSat | FpToUiSat | FrexpExp => "I = ~F",
            Powi | Ldexp => "F = 0 I",
            NativeLdexp => "F = 0 i32",
            Frexp => "F ~I = 0",
            Modf => "F 0 = 0",
            IsFpClass => "b = F #i32",
            ConvertToFp16 => "i16 = F",
            ConvertFromFp16 => "F = i16",
            Class => "i1 = F i32",
            DivScale => "F i1 = 0 0 #i1",
            DivFmas => "F = 0 0 0 i1",
            FDivFast | FMulLegacy => "float = float float",
            CvtPkRtz => "half2 = float float",

            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin | ReduceUMax
            | ReduceUMin => "e = V",
            ReduceFAdd | ReduceFMul => "e = e W",
            ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum => "e = W",

            Memcpy | MemcpyInline | Memmove => "= P P S #i1",
            Memset | MemsetInline => "= P i8 S #i1",
            LifetimeStart | LifetimeEnd | StackRestore => "= P",
            InvariantStart => "ptr = #i64 P",
            InvariantEnd => "= ptr #i64 P",
            LaunderInvariantGroup | StripInvariantGroup => "P = 0",
            PtrMask => "Q = 0 ~I",
            Prefetch => "= P #i32 #i32 #i32",
            StackSave => "P =",
            ObjectSize => "S = P #i1 #i1 #i1",
            IsConstant => "i1 = A",

            Assume | Kill => "= i1",
            DoNothing | SideEffect | Trap | DebugTrap | DivergentUnreachable | EndPgm | Barrier | WaveBarrier => "=",
            NoAliasScopeDecl => "= metadata",
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => "token =",

            WorkitemIdX | WorkitemIdY | WorkitemIdZ | WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ | WavefrontSize
            | GroupStaticSize => "i32 =",
            DispatchPtr | QueuePtr | ImplicitArgPtr | KernargSegmentPtr => "constant-ptr =",
            DispatchId => "i64 =",
            IsShared | IsPrivate => "i1 = ptr",

            If => "i1 S = i1",
            Else => "i1 S = S",
            IfBreak => "S = i1 0",
            Loop | InverseBallot => "i1 = S",
            EndCf => "= S",

            Ballot => "S = i1",
            WaveICmp => "S = I 1 #i32",
            WaveFCmp => "S = F 1 #i32",
            MbcntLo | MbcntHi | DsPermute | DsBPermute | MulHiI24 | MulHiU24 => "i32 = i32 i32",
            ReadFirstLane | Permlane64 | StrictWwm | Wwm => "A = 0",
            ReadLane => "A = 0 i32",
            WriteLane => "A = 0 i32 0",
            Permlane16 | PermlaneX16 => "A = 0 0 i32 i32 #i1 #i1",
            DsSwizzle => "i32 = i32 #i32",
            UpdateDpp => "A = 0 0 #i32 #i32 #i32 #i1",
            MovDpp => "I = 0 #i32 #i32 #i32 #i1",
            MovDpp8 => "A = 0 #i32",
            SetInactive => "A = 0 0",

            UBfe | SBfe => "I = 0 i32 i32",
            MulI24 | MulU24 => "S = i32 i32",
            Perm | AlignByte => "i32 = i32 i32 i32",
        }
    }

    fn slots(self) -> (impl Iterator<Item = &'static str> + Clone, impl Iterator<Item = &'static str> + Clone) {
        let (results, params) = self.signature().split_once('=').unwrap_or_default();
        (results.split_ascii_whitespace(), params.split_ascii_whitespace())
    }

    /// Whether its name carries types.
    pub(crate) fn is_overloaded(self) -> bool {
        self.signature().bytes().any(|byte| byte.is_ascii_uppercase())
    }

    /// For each parameter, whether it must be a constant.
    pub(crate) fn immediates(self) -> impl Iterator<Item = bool> {
        self.slots().1.map(|slot| slot.starts_with('#'))
    }

    /// The types that its name must spell out, if it can have this result and these parameters.
    pub(crate) fn overloads(self, types: &Types, result: Type, params: &[Type]) -> Option<SmallVec<[Type; 3]>> {
        let (result_slots, param_slots) = self.slots();
        let results = match (result_slots.clone().count(), &types[result]) {
            (0, TypeKind::Void) => &[][..],
            (1, _) => std::slice::from_ref(&result),
            (count @ 2.., TypeKind::Struct { fields, packed: false }) if fields.len() == count => fields,
            _ => return None,
        };
        if param_slots.clone().count() != params.len() {
            return None;
        }
        let mut pairs = result_slots.zip(results).chain(param_slots.zip(params));
        let is_overload = |slot: &str| slot.ends_with(|last: char| last.is_ascii_uppercase());
        let overloads: SmallVec<_> = pairs.clone().filter(|(slot, _)| is_overload(slot)).map(|(_, ty)| *ty).collect();
        pairs.all(|(slot, &ty)| fits(types, slot, ty, &overloads)).then_some(overloads)
    }

    /// Its signature in words, for an error.
    pub(crate) fn describe(self) -> String {
        let (results, params) = self.slots();
        let mut letters = ["T", "U", "V"].into_iter();
        let mut kinds = Vec::new();
        let mut describe = |slot: &'static str| {
            let kind = match slot.trim_start_matches(['#', '~']) {
                "I" | "S" => "an integer",
                "F" => "a float",
                "P" | "Q" => "a pointer",
                "V" => "a vector of integers",
                "W" => "a vector of floats",
                "A" => "any type",
                "0" => return "T",
                "1" => return "U",
                "e" => return "element of T",
                "b" => return "i1 per lane of T",
                "half2" => return "<2 x half>",
                "constant-ptr" => return "ptr addrspace(4)",
                concrete => return concrete,
            };
            let letter = letters.next().unwrap_or_default();
            kinds.push(format!(", {letter} {kind}{}", if slot.starts_with('~') { " with T's lanes" } else { "" }));
            letter
        };
        let result = match results.map(&mut describe).collect::<Vec<_>>()[..] {
            [] => "void".to_owned(),
            [only] => only.to_owned(),
            ref several => format!("{{ {} }}", several.join(", ")),
        };
        let params = params.map(describe).collect::<Vec<_>>().join(", ");
        format!("{result} ({params}){}", kinds.concat())
    }
}

fn fits(types: &Types, slot: &str, ty: Type, overloads: &[Type]) -> bool {
    let (scalar, lanes) = (types.scalar(ty), types.vector_len(ty));
    let same_lanes = || lanes == types.vector_len(overloads[0]);
    let (is_int, is_float) = (types.int_bits(scalar).is_some(), types.float_kind(scalar).is_some());
    match slot.trim_start_matches('#') {
        "I" => is_int,
        "F" => is_float,
        "~I" => is_int && same_lanes(),
        "~F" => is_float && same_lanes(),
        "S" => is_int && lanes.is_none(),
        "V" => is_int && lanes.is_some(),
        "W" => is_float && lanes.is_some(),
        "Q" => types.address_space(ty).is_some(),
        "P" => matches!(types[ty], TypeKind::Pointer(_)),
        "A" => types.is_sized(ty),
        "0" => ty == overloads[0],
        "1" => ty == overloads[1],
        "e" => ty == types.scalar(overloads[0]),
        "b" => scalar == Type::I1 && same_lanes(),
        "float" => ty == Type::FLOAT,
        "half2" => (scalar, lanes) == (Type::HALF, Some(2)),
        "ptr" => ty == Type::PTR,
        "constant-ptr" => types[ty] == TypeKind::Pointer(crate::address_space::CONSTANT),
        "token" => ty == Type::TOKEN,
        "metadata" => ty == Type::METADATA,
        integer => types.int_bits(ty).is_some_and(|bits| integer[1..].parse() == Ok(bits)),
    }
}

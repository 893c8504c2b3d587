//! A seeded generator of kernels that end, have no races and no undefined behaviour, and so have one right result.
//!
//! Work-items write only their own part of each memory, except between barriers and by commuting atomics. No operation
//! across lanes stands in an irreducible cycle, and no NaN shows its payload.

mod control;
mod effects;
mod floats;
mod integers;
mod kernel;
mod print;
mod shrink;
mod values;

use fastrand::Rng;
use wavelens_driver::protocol::{Argument, ArgumentKind, ElementType, Launch, Scope};

pub use self::kernel::Kernel;
use self::kernel::{Block, Expr, Function, Type};
pub use self::shrink::shrink;

/// Something that a kernel may contain. Each kernel gets a few, so that each is met both alone and with the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Ingredient {
    Irreducible,
    /// A loop with dozens of exit blocks.
    ManyExits,
    /// Integers of widths such as 7 and 33.
    OddWidths,
    /// Integers of more than 64 bits.
    Wide,
    Division,
    Floats,
    /// Floats in a mode that flushes denormals.
    DenormalModes,
    Vectors,
    Lanes,
    WholeWave,
    /// LDS, private and flat memory.
    Memory,
    Atomics,
    Barriers,
    Calls,
    /// Calls that pass uniform values in SGPRs.
    Inreg,
    /// Calls that pass divergent values in SGPRs.
    DivergentInreg,
    /// Calls, in functions that may use few registers.
    Budget,
    /// More live values than there are registers.
    Pressure,
    /// Variables in `alloca`s.
    Unoptimised,
    /// Long vectors whose elements are picked at run time.
    Indexing,
    /// Addresses and products that step along with a loop's counter.
    Strides,
}

impl Ingredient {
    /// The percentage of kernels that have it.
    fn share(self) -> u32 {
        match self {
            Self::Pressure | Self::ManyExits => 2,
            Self::Inreg | Self::DivergentInreg | Self::Budget | Self::DenormalModes => 5,
            Self::Wide | Self::WholeWave | Self::Unoptimised => 8,
            Self::Division | Self::Atomics | Self::Barriers | Self::Calls | Self::Indexing | Self::Strides => 15,
            Self::Irreducible | Self::OddWidths | Self::Floats | Self::Vectors | Self::Memory => 25,
            Self::Lanes => 45,
        }
    }

    /// What it cannot occur without.
    fn needs(self) -> Option<Ingredient> {
        match self {
            Self::Inreg | Self::DivergentInreg | Self::Budget => Some(Self::Calls),
            Self::DenormalModes => Some(Self::Floats),
            Self::WholeWave => Some(Self::Lanes),
            _ => None,
        }
    }
}

/// What the target lets a kernel use.
#[derive(Clone, Copy)]
pub struct Hardware {
    pub wave_size: u32,
    pub has_permlane: bool,
    pub has_permlane64: bool,
}

/// The bytes of each memory that a work-item may use as it likes.
const SCRATCH_BYTES: u32 = 32;
const INPUT_BYTES: u32 = 512;
const FLUSHING_MODES: [&str; 3] = [
    r#" "denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
    r#" "denormal-fp-math"="preserve-sign,preserve-sign""#,
    r#" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee""#,
];
/// The kernel's scalar parameters, after its three buffers.
const SCALARS: [(&str, Type, ElementType); 4] = [
    ("%byte", Type::int(8), ElementType::U8),
    ("%short", Type::int(16), ElementType::U16),
    ("%word", Type::WORD, ElementType::U32),
    ("%long", Type::int(64), ElementType::U64),
];

/// The parameters that every helper starts with, and that it gets under the same names.
const COMMON_PARAMS: [(&str, &str); 3] = [("ptr addrspace(1)", "%own"), ("ptr addrspace(1)", "%in"), ("i32", "%word")];

#[derive(Clone, Copy)]
struct Param {
    ty: Type,
    inreg: bool,
}

impl std::fmt::Display for Param {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.ty, if self.inreg { " inreg" } else { "" })
    }
}

struct Helper {
    name: String,
    result: Type,
    /// The common parameters, as its header and its calls list them.
    common: String,
    params: Vec<Param>,
    convergent: bool,
}

struct Generator {
    rng: Rng,
    ingredients: Vec<Ingredient>,
    hardware: Hardware,
    workgroup: u32,
    /// The attributes that set the float mode, which a caller and its callee must share.
    float_mode: &'static str,
    helpers: Vec<Helper>,
    /// Of the function that is being made. Each value has the narrowest scope of what may be assigned to it.
    values: Vec<(Expr, Scope)>,
    variables: Vec<Type>,
    assignable: Vec<(usize, Scope)>,
    blocks: Vec<Block>,
    result: Type,
    /// Whether operations across lanes may stand here.
    convergent: bool,
    in_irreducible_cycle: bool,
}

/// The kernel of a seed, and its launch.
pub fn generate(seed: u64, hardware: Hardware, without: &[Ingredient]) -> (Kernel, Launch) {
    let mut rng = Rng::with_seed(seed);
    let all = <Ingredient as clap::ValueEnum>::value_variants().iter().copied();
    let chosen = all.filter(|ingredient| rng.u32(..100) < ingredient.share());
    let mut ingredients: Vec<_> = chosen.filter(|ingredient| !without.contains(ingredient)).collect();
    ingredients.extend(ingredients.clone().into_iter().filter_map(Ingredient::needs));
    ingredients.retain(|ingredient| !without.contains(ingredient));
    let flushes = ingredients.contains(&Ingredient::DenormalModes);
    let float_mode = if flushes { FLUSHING_MODES[rng.usize(..FLUSHING_MODES.len())] } else { "" };
    let wave = hardware.wave_size;
    let shapes =
        [(1, 2), (13, 2), (wave, 1), (wave, 1), (wave, 2), (wave + 8, 1), (wave + 8, 1), (2 * wave, 1), (wave + 3, 2)];
    let (workgroup, groups) = shapes[rng.usize(..shapes.len())];
    let (helpers, values, variables, assignable, blocks) = Default::default();
    let mut generator = Generator {
        rng,
        ingredients,
        hardware,
        workgroup,
        float_mode,
        helpers,
        values,
        variables,
        assignable,
        blocks,
        result: Type::VOID,
        convergent: true,
        in_irreducible_cycle: false,
    };

    let helper_count = if generator.has(Ingredient::Calls) { generator.rng.usize(1..=2) } else { 0 };
    let mut functions: Vec<Function> = (0..helper_count).map(|_| generator.helper()).collect();
    let (kernel, stride) = generator.kernel();
    functions.push(kernel);
    let table: Vec<String> = (0..INPUT_BYTES / 8).map(|_| format!("i64 {}", generator.bits(64) as i64)).collect();
    let globals = vec![
        ("@lds", format!("@lds = internal addrspace(3) global [{} x i8] poison, align 32", workgroup * SCRATCH_BYTES)),
        (
            "@table",
            format!("@table = internal addrspace(4) constant [{} x i64] [{}], align 32", table.len(), table.join(", ")),
        ),
        ("!0", format!("!0 = !{{i32 {workgroup}, i32 1, i32 1}}")),
    ];

    let buffer = |data| Argument { kind: ArgumentKind::Buffer, element: ElementType::U32, data };
    let input = (0..INPUT_BYTES / 4).map(|_| generator.bits(32) as u64).collect();
    let mut args =
        vec![buffer(vec![0x5a5a_5a5a; (groups * workgroup * stride / 4) as usize]), buffer(input), buffer(vec![9; 16])];
    args.extend(SCALARS.map(|(_, ty, element)| Argument {
        kind: ArgumentKind::Value,
        element,
        data: vec![generator.bits(ty.bits) as u64],
    }));
    let launch = Launch { kernel: "k".into(), grid: [groups * workgroup, 1, 1], workgroup: [workgroup, 1, 1], args };
    (Kernel { functions, globals }, launch)
}

impl Generator {
    fn has(&self, ingredient: Ingredient) -> bool {
        self.ingredients.contains(&ingredient)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn in_kernel(&self) -> bool {
        self.result == Type::VOID
    }

    /// Starts a function with its inputs, and declares its variables.
    fn begin(&mut self, result: Type, inputs: &[(&str, Type, Scope)], count: usize) {
        let common = [("%id", Type::WORD, Scope::Divergent), ("%group", Type::WORD, Scope::Workgroup)];
        self.values = common.iter().chain(inputs).map(|&(name, ty, scope)| (Expr::leaf(ty, name), scope)).collect();
        (self.result, self.assignable) = (result, Vec::new());
        self.new_block();
        for _ in 0..count {
            let (ty, scope) = (self.any_type(), self.any_scope());
            let value = self.value(ty, scope, 1);
            let variable = self.declare(ty, scope);
            self.assignable.push((variable, scope));
            self.push(Some(variable), value);
        }
    }

    fn finish(&mut self, name: String, header: String, own: Vec<(&'static str, String)>) -> Function {
        let mut prelude = vec![
            ("%id", "%id = call i32 @llvm.amdgcn.workitem.id.x()".to_owned()),
            ("%group", "%group = call i32 @llvm.amdgcn.workgroup.id.x()".to_owned()),
            ("%lane", "%lane.low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0); %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane.low)".to_owned()),
            ("%stack", format!("%stack = alloca [{SCRATCH_BYTES} x i8], align 32, addrspace(5); call void @llvm.memset.p5.i32(ptr addrspace(5) align 16 %stack, i8 3, i32 {SCRATCH_BYTES}, i1 false)")),
        ];
        prelude.extend(own);
        let (variables, blocks) = (std::mem::take(&mut self.variables), std::mem::take(&mut self.blocks));
        Function { name, header, prelude, variables, blocks, in_memory: self.has(Ingredient::Unoptimised) }
    }

    /// The attributes that set a function's float mode and its budget of registers.
    fn attributes(&mut self) -> String {
        let mut attributes = self.float_mode.to_owned();
        if self.has(Ingredient::Budget) {
            // No VGPR below v40 is callee-saved.
            attributes += &format!(r#" "amdgpu-num-vgpr"="{}""#, self.pick(&[32, 40, 40, 41, 48, 64]));
            if self.rng.bool() {
                attributes += &format!(r#" "amdgpu-num-sgpr"="{}""#, self.pick(&[64, 72, 80]));
            }
        }
        attributes
    }

    fn helper(&mut self) -> Function {
        const NAMES: [&str; 4] = ["%p0", "%p1", "%p2", "%p3"];
        let name = format!("@f{}", self.helpers.len());
        let result = self.any_type();
        let convergent = self.rng.bool();
        let uses_sgprs = self.has(Ingredient::Inreg) || self.has(Ingredient::DivergentInreg);
        // The arguments must leave some of a small budget free.
        let most_params = if self.has(Ingredient::Budget) { 2 } else { NAMES.len() };
        let params: Vec<Param> = (0..self.rng.usize(..=most_params))
            .map(|_| Param { ty: self.any_type(), inreg: uses_sgprs && self.chance(60) })
            .collect();
        let common = COMMON_PARAMS.map(|(ty, name)| {
            // Each work-item has its own `%own`.
            let inreg = name != "%own" && uses_sgprs && self.rng.bool();
            format!("{ty}{} {name}", if inreg { " inreg" } else { "" })
        });
        let common = common.join(", ");
        let list: String = NAMES.iter().zip(&params).map(|(name, param)| format!(", {param} {name}")).collect();

        let mut inputs: Vec<_> =
            NAMES.iter().zip(&params).map(|(&name, param)| (name, param.ty, Scope::Divergent)).collect();
        inputs.push(("%word", Type::WORD, Scope::Grid));
        let count = self.rng.usize(1..4);
        self.convergent = convergent;
        self.begin(result, &inputs, count);
        self.body(3);
        self.leave();

        let linkage = self.pick(&["", "internal "]);
        let inlining = self.pick(&["", " noinline", " noinline", " alwaysinline"]);
        let convergence = if convergent { " convergent" } else { "" };
        let header = format!("{linkage}{result} {name}({common}{list}){convergence}{inlining}{}", self.attributes());
        self.helpers.push(Helper { name: name.clone(), result, common, params, convergent });
        self.finish(name, header, Vec::new())
    }

    /// The kernel, and how many bytes of the output each work-item has.
    fn kernel(&mut self) -> (Function, u32) {
        let mut inputs: Vec<_> = SCALARS.iter().map(|&(name, ty, _)| (name, ty, Scope::Grid)).collect();
        inputs.push(if self.has(Ingredient::Lanes) {
            ("%first", Type::WORD, Scope::Wave)
        } else {
            ("%wave", Type::WORD, Scope::Wave)
        });
        let count = if self.has(Ingredient::Pressure) { self.rng.usize(40..140) } else { self.rng.usize(2..8) };
        self.convergent = true;
        self.begin(Type::VOID, &inputs, count);
        let size = self.rng.u32(1..9);
        self.body(size);
        let stride = self.store_variables();
        self.leave();

        let (workgroup, noalias) = (self.workgroup, self.pick(&["", "noalias "]));
        let limit =
            if self.has(Ingredient::Pressure) && self.chance(70) { 1024 } else { self.pick(&[workgroup, 256, 1024]) };
        let required = self.pick(&["", " !reqd_work_group_size !0"]);
        let sizes = if required.is_empty() { format!("1,{limit}") } else { format!("{workgroup},{workgroup}") };
        let attributes = self.attributes();
        let scalars: String = SCALARS.iter().map(|(name, ty, _)| format!(", {ty} {name}")).collect();
        let header = format!(
            "amdgpu_kernel void @k(ptr addrspace(1) {noalias}%out, ptr addrspace(1) {noalias}%in, ptr addrspace(1) %common{scalars}) \
             convergent{attributes} \"amdgpu-flat-work-group-size\"=\"{sizes}\"{required}"
        );
        let own = vec![
            ("%first", "%first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)".to_owned()),
            ("%wave", format!("%wave = lshr i32 %id, {}", self.hardware.wave_size.ilog2())),
            (
                "%own",
                format!(
                    "%base = mul i32 %group, {workgroup}; %item = add i32 %base, %id; %own = getelementptr [{stride} x i8], ptr addrspace(1) %out, i32 %item"
                ),
            ),
            (
                "%local",
                format!(
                    "%local = getelementptr [{SCRATCH_BYTES} x i8], ptr addrspace(3) @lds, i32 %id; store <4 x i64> <i64 1, i64 -2, i64 3, i64 4>, ptr addrspace(3) %local"
                ),
            ),
        ];
        (self.finish("@k".into(), header, own), stride)
    }
}

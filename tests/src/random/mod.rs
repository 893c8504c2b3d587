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
    /// Integers of widths such as 7 and 33.
    OddWidths,
    /// Integers of more than 64 bits.
    Wide,
    Division,
    Floats,
    Vectors,
    Lanes,
    WholeWave,
    /// LDS, private and flat memory.
    Memory,
    Atomics,
    Barriers,
    Calls,
    /// More live values than there are registers.
    Pressure,
    /// Variables in `alloca`s.
    Unoptimised,
}

impl Ingredient {
    /// The percentage of kernels that have it.
    fn share(self) -> u32 {
        match self {
            Self::Pressure => 2,
            Self::Wide | Self::WholeWave | Self::Unoptimised => 8,
            Self::Division | Self::Atomics | Self::Barriers | Self::Calls => 15,
            Self::Irreducible | Self::OddWidths | Self::Floats | Self::Vectors | Self::Memory => 25,
            Self::Lanes => 45,
        }
    }
}

/// What the target lets a kernel use.
#[derive(Clone, Copy)]
pub struct Hardware {
    pub wave_size: u32,
    pub has_permlane: bool,
}

/// The bytes of each memory that a work-item may use as it likes.
const SCRATCH_BYTES: u32 = 32;
const INPUT_BYTES: u32 = 512;
/// The kernel's scalar parameters, after its three buffers.
const SCALARS: [(&str, Type, ElementType); 4] = [
    ("%byte", Type::int(8), ElementType::U8),
    ("%short", Type::int(16), ElementType::U16),
    ("%word", Type::WORD, ElementType::U32),
    ("%long", Type::int(64), ElementType::U64),
];

struct Helper {
    name: String,
    result: Type,
    params: Vec<Type>,
    convergent: bool,
}

struct Generator {
    rng: Rng,
    ingredients: Vec<Ingredient>,
    hardware: Hardware,
    workgroup: u32,
    helpers: Vec<Helper>,
    /// Of the function that is being made. Each value has the narrowest scope of what may be assigned to it.
    values: Vec<(Expr, Scope)>,
    variables: Vec<Type>,
    assignable: Vec<(usize, Scope)>,
    blocks: Vec<Block>,
    result: Type,
    /// Whether operations across lanes may stand here.
    convergent: bool,
}

/// The kernel of a seed, and its launch.
pub fn generate(seed: u64, hardware: Hardware, without: &[Ingredient]) -> (Kernel, Launch) {
    let mut rng = Rng::with_seed(seed);
    let all = <Ingredient as clap::ValueEnum>::value_variants().iter().copied();
    let ingredients =
        all.filter(|ingredient| rng.u32(..100) < ingredient.share() && !without.contains(ingredient)).collect();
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
        helpers,
        values,
        variables,
        assignable,
        blocks,
        result: Type::VOID,
        convergent: true,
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

    fn helper(&mut self) -> Function {
        const NAMES: [&str; 4] = ["%p0", "%p1", "%p2", "%p3"];
        let (name, result) = (format!("@f{}", self.helpers.len()), self.any_type());
        let params: Vec<Type> = (0..self.rng.usize(..=NAMES.len())).map(|_| self.any_type()).collect();
        let mut inputs: Vec<_> = NAMES.iter().zip(&params).map(|(&name, &ty)| (name, ty, Scope::Divergent)).collect();
        let list: String = inputs.iter().map(|(name, ty, _)| format!(", {ty} {name}")).collect();
        inputs.push(("%word", Type::WORD, Scope::Grid));
        let (convergent, count) = (self.rng.bool(), self.rng.usize(1..4));
        self.convergent = convergent;
        self.begin(result, &inputs, count);
        self.body(3);
        self.leave();
        let (linkage, inlining) =
            (self.pick(&["", "internal "]), self.pick(&["", " noinline", " noinline", " alwaysinline"]));
        let attributes = if convergent { " convergent" } else { "" };
        let header = format!(
            "{linkage}{result} {name}(ptr addrspace(1) %own, ptr addrspace(1) %in, i32 %word{list}){attributes}{inlining}"
        );
        self.helpers.push(Helper { name: name.clone(), result, params, convergent });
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
        let scalars: String = SCALARS.iter().map(|(name, ty, _)| format!(", {ty} {name}")).collect();
        let header = format!(
            "amdgpu_kernel void @k(ptr addrspace(1) {noalias}%out, ptr addrspace(1) {noalias}%in, ptr addrspace(1) %common{scalars}) \
             convergent \"amdgpu-flat-work-group-size\"=\"{sizes}\"{required}"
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

//! A module: its globals and the tables that its functions share.

use std::sync::Arc;

use cranelift_entity::{SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use wavelens_model::Span;

use crate::attributes::{Attribute, AttributeList, AttributeSet};
use crate::constants::{Const, ConstKind};
use crate::function::{Function, Value};
use crate::instruction::Inst;
use crate::intern::{Interner, Name};
use crate::intrinsic::Intrinsic;
use crate::metadata::{MetadataId, MetadataNode};
use crate::table::Table;
use crate::types::{Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug)]
pub struct Module {
    pub source_filename: Option<String>,
    pub triple: Option<String>,
    pub data_layout: Option<String>,
    pub types: Types,
    pub globals: Table<GlobalId, Global>,
    pub metadata: Table<MetadataId, MetadataNode>,
    pub named_metadata: Vec<(Name, Vec<MetadataId>)>,
    /// Top-level lines that are only printed again, such as `module asm` and comdats.
    pub verbatim: Vec<String>,
    pub(crate) constants: Interner<Const, (Type, ConstKind)>,
    pub(crate) attribute_sets: Interner<AttributeSet, Box<[Attribute]>>,
    pub(crate) empty_node: Option<MetadataId>,
    /// The number that the source gave each metadata node, if any.
    pub(crate) metadata_numbers: SecondaryMap<MetadataId, Option<u32>>,
    /// The lowest number that the source left free.
    pub(crate) free_metadata_number: u32,
    /// The `inrange` bounds of constant address expressions, as written.
    pub(crate) inranges: FxHashMap<Const, Name>,
    pub(crate) names: Interner<Name, Box<str>>,
    pub(crate) by_name: FxHashMap<Name, GlobalId>,
}

#[derive(Clone, Debug)]
pub struct Global {
    /// All digits for an unnamed global.
    pub name: Name,
    pub linkage: Linkage,
    pub address_space: u32,
    pub align: Option<u64>,
    /// Keywords that are only printed again, such as `protected` and `unnamed_addr`.
    pub qualifiers: Vec<Name>,
    pub(crate) trailer: Trailer,
    pub metadata: Vec<(Name, MetadataId)>,
    pub kind: GlobalKind,
    pub span: Span,
    /// Deleted by a pass. It keeps its id, so that earlier snapshots still print.
    pub removed: bool,
}

/// What may follow a global's type or parameters, and is only printed again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trailer {
    /// `section "x"`, `comdat` and the like, as written.
    pub(crate) clauses: Vec<Name>,
    /// `prefix`, `prologue` and `personality`.
    pub(crate) constants: Vec<(&'static str, Const)>,
    /// A variable's attributes.
    pub(crate) attributes: AttributeSet,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(FunctionHeader),
    Alias { ty: Type, target: Const },
    IFunc { ty: Type, resolver: Const },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Type,
    pub constant: bool,
    pub initializer: Option<Const>,
}

#[derive(Clone, Debug)]
pub struct FunctionHeader {
    /// The function type.
    pub ty: Type,
    pub convention: CallingConvention,
    pub attributes: AttributeList,
    pub intrinsic: Option<Intrinsic>,
    /// `None` for a declaration. A pass works on a copy.
    pub body: Option<Arc<Function>>,
}

crate::instruction::keywords! {
    #[derive(Default)]
    Linkage {
        #[default] External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether the linker may put another definition, with another meaning, in this one's place.
    pub fn is_replaceable(self) -> bool {
        matches!(self, Self::Weak | Self::LinkOnce | Self::Common)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallingConvention {
    #[default]
    C,
    Fast,
    Cold,
    Kernel,
    SpirKernel,
    Vertex,
    Geometry,
    Pixel,
    Compute,
    Hull,
    Export,
    Local,
    Gfx,
    GfxWholeWave,
    ComputeChain,
    ComputeChainPreserve,
    /// Any other, as written.
    Other(Name),
}

impl CallingConvention {
    /// Each convention that has a variant, with its keyword and its number in `cc N`.
    pub(crate) const SPELLINGS: [(Self, &'static str, u32); 16] = [
        (Self::C, "ccc", 0),
        (Self::Fast, "fastcc", 8),
        (Self::Cold, "coldcc", 9),
        (Self::Kernel, "amdgpu_kernel", 91),
        (Self::SpirKernel, "spir_kernel", 76),
        (Self::Vertex, "amdgpu_vs", 87),
        (Self::Geometry, "amdgpu_gs", 88),
        (Self::Pixel, "amdgpu_ps", 89),
        (Self::Compute, "amdgpu_cs", 90),
        (Self::Hull, "amdgpu_hs", 93),
        (Self::Export, "amdgpu_es", 96),
        (Self::Local, "amdgpu_ls", 95),
        (Self::Gfx, "amdgpu_gfx", 100),
        (Self::GfxWholeWave, "amdgpu_gfx_whole_wave", 124),
        (Self::ComputeChain, "amdgpu_cs_chain", 104),
        (Self::ComputeChainPreserve, "amdgpu_cs_chain_preserve", 105),
    ];

    pub fn keyword(self, module: &Module) -> &str {
        match self {
            Self::Other(name) => module.text(name),
            _ => Self::SPELLINGS.iter().find(|spelling| spelling.0 == self).map_or("", |spelling| spelling.1),
        }
    }

    pub fn is_kernel(self) -> bool {
        matches!(self, Self::Kernel | Self::SpirKernel)
    }

    /// A graphics or compute shader that the hardware launches.
    pub fn is_shader(self) -> bool {
        matches!(
            self,
            Self::Vertex | Self::Geometry | Self::Pixel | Self::Compute | Self::Hull | Self::Export | Self::Local
        )
    }
}

impl Global {
    pub fn new(name: Name, kind: GlobalKind) -> Self {
        Self {
            name,
            linkage: Linkage::External,
            address_space: 0,
            align: None,
            qualifiers: Vec::new(),
            trailer: Trailer::default(),
            metadata: Vec::new(),
            kind,
            span: Span::default(),
            removed: false,
        }
    }

    pub fn as_function(&self) -> Option<&FunctionHeader> {
        match &self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

impl Default for Module {
    fn default() -> Self {
        let mut attribute_sets = Interner::default();
        attribute_sets.intern(Box::default());
        Self {
            source_filename: None,
            triple: None,
            data_layout: None,
            types: Types::default(),
            globals: Table::default(),
            metadata: Table::default(),
            named_metadata: Vec::new(),
            verbatim: Vec::new(),
            constants: Interner::default(),
            attribute_sets,
            empty_node: None,
            metadata_numbers: SecondaryMap::new(),
            free_metadata_number: 0,
            inranges: FxHashMap::default(),
            names: Interner::default(),
            by_name: FxHashMap::default(),
        }
    }
}

impl Module {
    pub fn name(&mut self, text: &str) -> Name {
        self.names.intern_borrowed(text)
    }

    pub fn text(&self, name: Name) -> &str {
        self.names.get(name)
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.by_name.insert(global.name, self.globals.next_key());
        self.globals.push(global)
    }

    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.by_name.get(&self.names.find(name)?).copied()
    }

    pub fn global_name(&self, global: GlobalId) -> &str {
        self.text(self.globals[global].name)
    }

    /// The header that a function body belongs to.
    pub fn header(&self, function: &Function) -> &FunctionHeader {
        self.globals[function.id].as_function().expect("a body belongs to a function")
    }

    pub fn body(&self, global: GlobalId) -> Option<&Arc<Function>> {
        self.globals[global].as_function()?.body.as_ref()
    }

    pub fn set_body(&mut self, function: Function) {
        if let GlobalKind::Function(header) = &mut self.globals[function.id].kind {
            header.body = Some(Arc::new(function));
        }
    }

    /// The defined functions that no pass has removed, in source order.
    pub fn definitions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.globals.values().filter(|global| !global.removed).filter_map(|global| global.as_function()?.body.as_ref())
    }

    /// Finds or declares a function.
    pub fn declare(&mut self, name: &str, result: Type, params: &[Type]) -> GlobalId {
        self.find_global(name).unwrap_or_else(|| {
            let header = FunctionHeader {
                ty: self.types.function(result, params),
                convention: CallingConvention::C,
                attributes: AttributeList::default(),
                intrinsic: Intrinsic::from_name(name),
                body: None,
            };
            let name = self.name(name);
            self.add_global(Global::new(name, GlobalKind::Function(header)))
        })
    }

    /// The function that a direct call names.
    #[inline]
    pub fn callee(&self, inst: &Inst) -> Option<GlobalId> {
        Some(self.function_named_by(inst.callee()?)?.0)
    }

    fn function_named_by(&self, value: Value) -> Option<(GlobalId, &FunctionHeader)> {
        let &ConstKind::Global(global) = self.as_const(value)? else { return None };
        Some((global, self.globals[global].as_function()?))
    }

    #[inline]
    pub fn intrinsic(&self, inst: &Inst) -> Option<Intrinsic> {
        self.function_named_by(inst.callee()?)?.1.intrinsic
    }

    /// Whether a call's argument is `inreg`, by the call's attributes or by its callee's, and not a `byval` copy.
    pub fn passes_inreg(&self, inst: &Inst, index: usize) -> bool {
        let header = self.callee(inst).and_then(|callee| self.globals[callee].as_function());
        let lists = [inst.op.call_site().map(|site| &site.attributes), header.map(|header| &header.attributes)];
        let has = |key| lists.iter().flatten().any(|list| self.has_attribute(list.param(index), key));
        has("inreg") && !has("byval")
    }

    /// The register that a call of `llvm.read_register` or its kin names.
    pub fn named_register(&self, inst: &Inst) -> Option<&str> {
        let &ConstKind::Metadata(crate::Metadata::Node(node)) = self.as_const(*inst.arguments().first()?)? else {
            return None;
        };
        match self.metadata[node].operands.first()? {
            (_, crate::Metadata::String(name)) => Some(self.text(*name)),
            _ => None,
        }
    }
}

//! Interned types.

use std::ops::Index;

use cranelift_entity::{SecondaryMap, entity_impl};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::intern::{Interner, Name};
use crate::layout::Measure;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);
entity_impl!(Type, "type");

impl Type {
    pub const VOID: Type = Type(0);
    pub const I1: Type = Type(1);
    pub const I8: Type = Type(2);
    pub const I16: Type = Type(3);
    pub const I32: Type = Type(4);
    pub const I64: Type = Type(5);
    pub const HALF: Type = Type(6);
    pub const FLOAT: Type = Type(7);
    pub const DOUBLE: Type = Type(8);
    pub const LABEL: Type = Type(9);
    pub const TOKEN: Type = Type(10);
    pub const METADATA: Type = Type(11);
    /// A pointer in address space 0.
    pub const PTR: Type = Type(12);

    /// Whether it is one of the constants above, none of which has members.
    pub fn is_common(self) -> bool {
        self <= Self::PTR
    }

    /// Whether it is one of the integers or floats among the constants above.
    pub fn is_common_scalar(self) -> bool {
        (Self::I1..=Self::DOUBLE).contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    pub fn keyword(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"][self as usize]
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Token,
    Metadata,
    Int(u32),
    Float(FloatKind),
    /// An opaque pointer, by address space.
    Pointer(u32),
    Vector {
        element: Type,
        len: u32,
        scalable: bool,
    },
    Array {
        element: Type,
        len: u64,
    },
    Struct {
        fields: Box<[Type]>,
        packed: bool,
    },
    /// `%name`. Its fields come from [`Types::fields`], which serves literal structs too.
    NamedStruct(Name),
    Function {
        result: Type,
        params: Box<[Type]>,
        variadic: bool,
    },
    Target {
        name: Name,
        types: Box<[Type]>,
        ints: Box<[u32]>,
    },
}

#[derive(Clone, Debug)]
pub struct Types {
    kinds: Interner<Type, TypeKind>,
    /// Each named struct in order of definition, with the literal struct that is its body unless it is opaque.
    pub named: IndexMap<Type, Option<Type>, FxBuildHasher>,
    /// Filled for the aggregates of the source, whose layout would otherwise take time exponential in their depth.
    pub(crate) measures: SecondaryMap<Type, Option<Measure>>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::{Float, Int, Label, Metadata, Pointer, Token, Void};
        let mut kinds = Interner::default();
        // In the order of the constants on `Type`.
        let integers = [1, 8, 16, 32, 64].map(Int);
        let floats = [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(Float);
        for kind in [Void].into_iter().chain(integers).chain(floats).chain([Label, Token, Metadata, Pointer(0)]) {
            kinds.intern(kind);
        }
        Self { kinds, named: IndexMap::default(), measures: SecondaryMap::new() }
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        self.kinds.get(ty)
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        self.kinds.intern(kind)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Type> {
        self.kinds.iter().map(|(ty, _)| ty)
    }

    pub fn int(&mut self, bits: u32) -> Type {
        self.intern(TypeKind::Int(bits))
    }

    pub fn pointer(&mut self, address_space: u32) -> Type {
        self.intern(TypeKind::Pointer(address_space))
    }

    pub fn vector(&mut self, element: Type, len: u32) -> Type {
        self.intern(TypeKind::Vector { element, len, scalable: false })
    }

    pub fn structure(&mut self, fields: &[Type]) -> Type {
        self.intern(TypeKind::Struct { fields: fields.into(), packed: false })
    }

    pub fn function(&mut self, result: Type, params: &[Type]) -> Type {
        self.intern(TypeKind::Function { result, params: params.into(), variadic: false })
    }

    /// `element`, or a vector of it if `shape` is a vector.
    pub fn with_element(&mut self, shape: Type, element: Type) -> Type {
        match self[shape] {
            TypeKind::Vector { len, scalable, .. } => self.intern(TypeKind::Vector { element, len, scalable }),
            _ => element,
        }
    }

    /// The element of a vector, or the type itself.
    pub fn scalar(&self, ty: Type) -> Type {
        match self[ty] {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    pub fn vector_len(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeKind::Vector { len, .. } => Some(len),
            _ => None,
        }
    }

    /// The width of a scalar integer type.
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self[ty] {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The address space of a pointer or of a vector of pointers.
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        match self[self.scalar(ty)] {
            TypeKind::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// The fields of a literal or named struct, and whether it is packed.
    pub fn fields(&self, ty: Type) -> Option<(&[Type], bool)> {
        match &self[ty] {
            TypeKind::Struct { fields, packed } => Some((fields, *packed)),
            TypeKind::NamedStruct(_) => self.fields((*self.named.get(&ty)?)?),
            _ => None,
        }
    }

    /// How many members a struct, array or vector has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeKind::Vector { len, .. } => Some(len.into()),
            TypeKind::Array { len, .. } => Some(len),
            _ => Some(self.fields(ty)?.0.len() as u64),
        }
    }

    /// The type of a member of a struct, array or vector. Only a struct's index is checked.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => Some(element),
            _ => self.fields(ty)?.0.get(usize::try_from(index).ok()?).copied(),
        }
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::NamedStruct(_))
    }

    /// The result and parameters of a function type.
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type])> {
        match &self[ty] {
            TypeKind::Function { result, params, .. } => Some((*result, params)),
            _ => None,
        }
    }
}

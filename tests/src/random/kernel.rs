//! A random kernel. Its statements assign variables, so any of them can be deleted and what is left is still valid.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub float: bool,
    pub bits: u32,
    /// One for a scalar.
    pub len: u32,
}

impl Type {
    pub const VOID: Type = Type::int(0);
    pub const BOOL: Type = Type::int(1);
    pub const WORD: Type = Type::int(32);

    pub const fn int(bits: u32) -> Type {
        Type { float: false, bits, len: 1 }
    }

    pub fn element(self) -> Type {
        Type { len: 1, ..self }
    }

    /// Integers of a width, in the same shape.
    pub fn ints(self, bits: u32) -> Type {
        Type { float: false, bits, ..self }
    }

    /// The integers that hold it in memory, with no padding bits.
    pub fn stored(self) -> Type {
        self.ints(self.bits.next_multiple_of(8).max(if self.len > 1 { self.bits.next_power_of_two() } else { 0 }))
    }

    /// The room that it takes in memory, which is a power of two.
    pub fn bytes(self) -> u32 {
        (self.stored().bits / 8 * self.len).next_power_of_two()
    }

    /// As it stands in an intrinsic's name.
    pub fn suffix(self) -> String {
        let scalar = format!("{}{}", if self.float { 'f' } else { 'i' }, self.bits);
        if self.len == 1 { scalar } else { format!("v{}{scalar}", self.len) }
    }

    pub fn splat(self, scalar: impl fmt::Display) -> String {
        if self.len == 1 { scalar.to_string() } else { format!("splat ({} {scalar})", self.element()) }
    }

    pub fn zero(self) -> &'static str {
        match self {
            Type { len: 2.., .. } => "zeroinitializer",
            Type { float: true, .. } => "0.0",
            _ => "0",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.len, self.float, self.bits) {
            (2.., ..) => write!(f, "<{} x {}>", self.len, self.element()),
            (_, _, 0) => f.write_str("void"),
            (_, false, bits) => write!(f, "i{bits}"),
            (_, _, 16) => f.write_str("half"),
            (_, _, 32) => f.write_str("float"),
            _ => f.write_str("double"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Variable(usize),
    /// A constant, a parameter, or a value of the prelude.
    Leaf(String),
    /// Instructions, separated by `;`. `$0`, `$1`… are the operands and `$a`, `$b`… the results of the first
    /// instruction, the second and so on. The last gives the value.
    Code(String, Vec<Expr>),
}

impl Expr {
    pub fn leaf(ty: Type, text: impl Into<String>) -> Expr {
        Expr { ty, form: Form::Leaf(text.into()) }
    }

    pub fn code(ty: Type, code: impl Into<String>, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { ty, form: Form::Code(code.into(), operands.into()) }
    }

    pub fn operands(&self) -> &[Expr] {
        match &self.form {
            Form::Code(_, operands) => operands,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// The variable that gets the value. Until one does, it is zero.
    pub target: Option<usize>,
    pub value: Expr,
}

/// How a block ends. Only `Repeat` goes backwards, so every kernel ends.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump,
    Branch,
    /// On the cases 0, 1, 2…, with the default first.
    Switch,
    /// Increments this variable, and goes to the first target while that is below the operand, which is taken as small.
    Repeat(usize),
    Return,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Exit,
    pub operand: Option<Expr>,
    pub targets: Vec<usize>,
}

impl Block {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.statements.iter().map(|statement| &statement.value).chain(&self.operand)
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// Everything between `define` and the brace.
    pub header: String,
    /// Named values and the instructions that make each. Only those that are used are printed.
    pub prelude: Vec<(&'static str, String)>,
    pub variables: Vec<Type>,
    pub blocks: Vec<Block>,
    /// Keeps the variables in `alloca`s, as an unoptimised front end does.
    pub in_memory: bool,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The kernel is the last. Each calls only those before it.
    pub functions: Vec<Function>,
    /// Lines outside the functions, each printed only if its name is used.
    pub globals: Vec<(&'static str, String)>,
}

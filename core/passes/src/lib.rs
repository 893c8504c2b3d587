//! The IR passes of wavelens. Each takes one function, keeps the ids of its instructions and says what it did.

mod context;

pub use context::{CostModel, PassContext, PassResult, Remarks};
use wavelens_ir::Function;

/// `amdgpu-remove-incompatible-functions` deletes a function by setting `removed` on its global.
pub type Pass = fn(&mut Function, &mut PassContext) -> PassResult;

/// Every IR pass, under its name in [`wavelens_protocol::PASSES`].
const TABLE: &[(&str, Pass)] = &[];

pub fn find_pass(name: &str) -> Option<Pass> {
    TABLE.iter().find(|(known, _)| *known == name).map(|(_, pass)| *pass)
}

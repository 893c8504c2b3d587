//! The IR passes of wavelens. Each takes one function, keeps the ids of its instructions and says what it did.

mod atomic_expand;
mod combine;
mod context;
mod control_flow;
mod dce;
mod early_cse;
mod edit;
mod fpsat;
mod infer_address_spaces;
mod inline;
mod instcombine;
mod kernel_arguments;
mod licm;
mod memory_intrinsics;
mod remove_incompatible;
mod sccp;
mod simplifycfg;
mod sink;
mod sroa;
mod ssa;
mod waterfall;

pub use context::{CostModel, Findings, PassContext, PassResult, Remarks};
pub use sroa::has_promotable_allocas;
use wavelens_ir::Function;

/// `amdgpu-remove-incompatible-functions` deletes a function by setting `removed` on its global.
pub type Pass = fn(&mut Function, &mut PassContext) -> PassResult;

/// Every IR pass, under its name in [`wavelens_protocol::PASSES`].
const TABLE: &[(&str, Pass)] = &[
    ("inline", inline::run),
    ("sroa", sroa::run),
    ("instcombine", instcombine::run),
    ("simplifycfg", simplifycfg::run),
    ("licm", licm::run),
    ("amdgpu-remove-incompatible-functions", remove_incompatible::run),
    ("always-inline", inline::run_always),
    ("sccp", sccp::run),
    ("amdgpu-promote-alloca", sroa::to_vector::run),
    ("infer-address-spaces", infer_address_spaces::run),
    ("amdgpu-lower-kernel-arguments", kernel_arguments::run),
    ("pre-isel-intrinsic-lowering", memory_intrinsics::run),
    ("atomic-expand", atomic_expand::run),
    ("early-cse", early_cse::run),
    ("dce", dce::run),
    ("amdgpu-waterfall", waterfall::run),
    ("lower-switch", control_flow::lower_switch::run),
    ("amdgpu-unify-divergent-exit-nodes", control_flow::unify_exits::run),
    ("fix-irreducible", control_flow::fix_irreducible::run),
    ("unify-loop-exits", control_flow::unify_loop_exits::run),
    ("structurizecfg", control_flow::structurize::run),
    ("amdgpu-annotate-uniform", control_flow::annotate_uniform::run),
    ("si-annotate-control-flow", control_flow::annotate_control_flow::run),
    ("aggressive-instcombine", fpsat::run),
    ("sink", sink::run),
    ("combine", combine::run),
    ("lcssa", control_flow::lcssa::run),
];

pub fn find_pass(name: &str) -> Option<Pass> {
    TABLE.iter().find(|(known, _)| *known == name).map(|(_, pass)| *pass)
}

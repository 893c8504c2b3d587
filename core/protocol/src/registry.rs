//! Every pass and switchable rule, in one row each. The pipeline, `--disable`, the page and the lists derive from these.
//!
//! The rows are tokens because three crates read them: this one takes the facts, which the page needs without the
//! compiler, `wavelens-passes` takes the function after `=>`, and `wavelens-gcn` the step after `->`.

/// Hands all sections to the macro that is named.
#[doc(hidden)]
#[macro_export]
macro_rules! registry {
    ($reader:ident) => { $reader! {
        // In the order of the pipeline, except that the Optimise stage repeats some, as `OPTIMISE_ORDER` says.
        passes {
            ("inline", Optimise, Improves, "Replaces calls with the body of the callee") => inline::run;
            ("sroa", Optimise, Improves, "Splits stack variables and turns them into SSA values") => sroa::run;
            ("instcombine", Optimise, Improves, "Simplifies instructions and puts them in canonical form")
                => instcombine::run;
            ("simplifycfg", Optimise, Improves, "Merges blocks, drops dead ones and turns small branches into selects")
                => simplifycfg::run;
            ("jump-threading", Optimise, Improves, "Leads an edge that decides a branch straight to its target")
                => jump_threading::run;
            ("gvn", Optimise, Improves, "Reuses values that were already computed or loaded, across joins and loops")
                => gvn::run;
            ("loop-rotate", Optimise, Improves, "Moves the test of a loop to its end") => loops::rotate::run;
            ("licm", Optimise, Improves, "Hoists loop-invariant instructions out of loops") => licm::run;
            ("loop-unroll", Optimise, Improves, "Repeats the body of a short loop, or as #pragma unroll asks")
                => loops::unroll::run;
            ("memcpyopt", Optimise, Improves, "Reads constant memory in place of its copy on the stack")
                => sroa::constant_copy::run;
            ("correlated-propagation", Optimise, Improves, "Uses the ranges that branches give to integers")
                => correlated::run;
            ("dse", Optimise, Improves, "Deletes stores that are overwritten") => dse::run;
            ("amdgpu-remove-incompatible-functions", Prepare, Switchable, "Deletes functions that ask for features the processor lacks")
                => remove_incompatible::run;
            ("always-inline", Prepare, Switchable, "Replaces calls of alwaysinline functions with their bodies")
                => inline::run_always;
            ("sccp", Prepare, Improves, "Propagates constants and drops the branches that they decide") => sccp::run;
            ("aggressive-instcombine", Prepare, Improves, "Folds a clamped conversion into llvm.fptosi.sat")
                => fpsat::run;
            ("amdgpu-promote-alloca", Prepare, Improves, "Keeps small stack arrays in registers, as vectors")
                => sroa::to_vector::run;
            ("infer-address-spaces", Prepare, Improves, "Replaces generic pointers with global, LDS or scratch ones")
                => infer_address_spaces::run;
            ("amdgpu-lower-kernel-arguments", Prepare, Required, "Turns kernel arguments into loads from the argument segment")
                => kernel_arguments::run;
            ("pre-isel-intrinsic-lowering", Prepare, Required, "Turns long or variable memory copies and fills into loops")
                => memory_intrinsics::run;
            ("atomic-expand", Prepare, Required, "Turns atomic operations that the processor lacks into compare-and-swap loops")
                => atomic_expand::run;
            ("expand-ir-insts", Prepare, Required, "Turns divisions of more than 64 bits into loops")
                => wide_division::run;
            ("loop-reduce", Prepare, Improves, "Steps a lane's address or product along a loop, instead of computing it anew")
                => loops::reduce::run;
            ("early-cse", Prepare, Improves, "Reuses values that were already computed or loaded") => early_cse::run;
            ("dce", Prepare, Improves, "Deletes instructions whose results are unused") => dce::run;
            ("amdgpu-waterfall", Prepare, Required, "Loops over the values of a divergent callee or buffer descriptor", takes_turns)
                => waterfall::run;
            ("lower-switch", Prepare, Required, "Turns each switch into a tree of two-way branches")
                => control_flow::lower_switch::run;
            ("sink", Prepare, Improves, "Moves instructions down into the blocks that use them") => sink::run;
            ("amdgpu-unify-divergent-exit-nodes", Prepare, Required, "Gives lanes that leave separately one exit")
                => control_flow::unify_exits::run;
            ("fix-irreducible", Prepare, Switchable, "Gives each cycle a single entry")
                => control_flow::fix_irreducible::run;
            ("unify-loop-exits", Prepare, Switchable, "Gives each loop a single exit block")
                => control_flow::unify_loop_exits::run;
            ("structurizecfg", Prepare, Required, "Nests control flow so that a wave can run it under an exec mask")
                => control_flow::structurize::run;
            ("amdgpu-annotate-uniform", Prepare, Required, "Marks uniform branches, and loads that the scalar unit may do")
                => control_flow::annotate_uniform::run;
            ("si-annotate-control-flow", Prepare, Required, "Marks where lanes are switched off and where they rejoin")
                => control_flow::annotate_control_flow::run;
            ("lcssa", Prepare, Required, "Gives each value that leaves a loop a phi at the exit")
                => control_flow::lcssa::run;
            ("combine", Select, Improves, "Regroups operands so that uniform work stays on the scalar unit")
                => combine::run;
            ("legalize", Select, Required, "Splits and widens values to the types that the hardware has") -> LEGALIZE;
            ("amdgpu-isel", Select, Required, "Picks scalar or vector instructions by uniformity") -> SELECT;
            ("si-fold-operands", Machine, Improves, "Folds constants and copies into operands, within the constant bus")
                -> FOLD_OPERANDS;
            ("machine-scheduler", Machine, Improves, "Orders instructions to hide latency within the register budget")
                -> SCHEDULE;
            ("regalloc", Machine, Required, "Assigns physical registers, and spills what does not fit")
                -> ALLOCATE_REGISTERS;
            ("si-lower-control-flow", Machine, Required, "Turns divergent branches into changes of the exec mask")
                -> LOWER_CONTROL_FLOW;
            ("si-shrink-instructions", Machine, Improves, "Uses the short encoding where the operands allow it")
                -> SHRINK;
            ("si-memory-legalizer", Machine, Required, "Gives atomics, fences and volatile accesses their cache bits and waits")
                -> LEGALIZE_MEMORY;
            ("si-insert-waitcnts", Machine, Required, "Waits for each memory access before its result is used")
                -> INSERT_WAITS;
            ("gcn-create-vopd", Machine, Improves, "Pairs vector instructions that gfx11 can issue as one") -> PAIR;
            ("post-RA-hazard-rec", Machine, Required, "Separates instructions that the hardware cannot run back to back")
                -> SEPARATE_HAZARDS;
            ("si-insert-hard-clauses", Machine, Improves, "Marks runs of like memory accesses with s_clause")
                -> HARD_CLAUSES;
            ("amdgpu-insert-delay-alu", Machine, Improves, "Says with s_delay_alu which recent result an instruction awaits")
                -> DELAY_ALU;
            ("emit", Machine, Required, "Writes the assembly, with the kernel descriptor") -> EMIT;
        }
        // Each pass's rules, in the order that they are tried.
        instcombine {
            ("compute-constants", "An operation on constants is computed now") => constants::fold;
            ("into-choice", "An operation on a select or phi of constants is done on each of them")
                => constants::fold_into_choice;
            ("constant-second", "A constant becomes the second operand") => arithmetic::put_constant_second;
            ("identity", "An operation such as x + 0 or x ^ x needs no instruction") => arithmetic::identity;
            ("cheaper-operator", "A constant is added, not subtracted, and a power of two shifts or masks")
                => arithmetic::cheaper_operator;
            ("stride-remainder", "A remainder by a shifted power of two is a mask") => arithmetic::remainder_by_stride;
            ("reciprocal", "A division by a power of two is a multiplication") => constants::multiply_by_reciprocal;
            ("merge-constants", "Two operations with constants become one") => arithmetic::merge_constants;
            ("known-bits", "Bits that are known to be zero make a mask or a sign needless")
                => arithmetic::use_known_bits;
            ("cast-of-cast", "Two conversions become one or none") => casts::merge_casts;
            ("narrow", "Arithmetic whose result is truncated is done at the narrow width") => casts::narrow;
            ("simplify-compare", "A comparison is decided, narrowed or made strict") => choices::simplify_compare;
            ("absorb-not", "A comparison, select or branch absorbs a negation") => choices::absorb_not;
            ("simplify-choice", "A select, phi or freeze has nothing to choose") => choices::simplify_choice;
            ("select-to-min-max", "A select of the lesser or greater operand becomes a minimum or maximum")
                => choices::select_to_min_max;
            ("read-back", "A member or lane is taken from where it was put") => aggregates::read_back;
            ("choose-values", "A choice between stack addresses becomes one between their values")
                => references::choose_values;
            ("read-constant", "A load from a constant global gives its initial value") => aggregates::read_constant;
            ("merge-offsets", "Constant offsets from an address are added up") => aggregates::merge_offsets;
            ("resolve-query", "A hint or a question to the compiler is replaced by its answer")
                => aggregates::resolve_query;
        }
        simplifycfg {
            ("constant-branch", "A branch that can only go one way becomes a jump") => edges::fold_constant_branch;
            ("merge-blocks", "A block absorbs the one that only it leads to") => edges::absorb_successor;
            ("thread-edge", "An edge that decides the next branch goes straight to its target")
                => edges::thread_known_edges;
            ("hoist-common", "What both arms compute moves above the branch") => common::hoist_common;
            ("sink-common", "Stores to one address move below the join") => common::sink_common_store;
            ("branch-to-select", "A branch around a little arithmetic becomes a select") => speculate::branch_to_select;
            ("common-target", "Two branches with a common target become one") => speculate::merge_conditions;
            ("skip-empty-block", "Edges bypass a block that only jumps") => edges::bypass_empty_block;
        }
        combine {
            ("fold-constants", "(x op C1) op C2 becomes x op C3") => fold_constants;
            ("constant-outward", "(x op C) op y becomes (x op y) op C") => constant_outward;
            ("group-uniform", "(d op u1) op u2 becomes (u1 op u2) op d, where only d is divergent") => group_uniform;
        }
        legalize {
            ("merge-accesses", "Neighbouring loads or stores become one wider access");
        }
        regalloc {
            ("callee-registers", "Values stay in the registers that a callee is known not to write");
            ("split-at-calls", "A value that finds no register to survive a call in is saved only around the call");
        }
    }};
}

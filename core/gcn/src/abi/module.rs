//! What a function must know of the rest of its module: where LDS variables lie, and what its callees read.

use std::collections::{BTreeMap, BTreeSet};

use wavelens_ir::address_space::LOCAL;
use wavelens_ir::{ConstKind, Function, GlobalId, GlobalKind, Intrinsic, Module, Op, Value};

use super::Inputs;

/// Computed once, from the module as it was read. Inlining only ever makes it cautious.
#[derive(Clone, Debug, Default)]
pub struct ModuleFacts {
    /// For each defined function, what it and its callees read.
    inputs: BTreeMap<GlobalId, Inputs>,
    /// The LDS variables of callable functions. Each has one address in every kernel that reaches it.
    shared_lds: BTreeMap<GlobalId, u64>,
    /// For each kernel, where those end.
    shared_lds_end: BTreeMap<GlobalId, u64>,
    /// For each kernel whose callees use LDS of unknown size, where that starts.
    static_lds_end: BTreeMap<GlobalId, u64>,
}

#[derive(Default)]
struct Mentions {
    functions: BTreeSet<GlobalId>,
    lds: BTreeSet<GlobalId>,
    calls_indirectly: bool,
}

/// The input that an intrinsic reads.
pub fn input_of(intrinsic: Intrinsic) -> Option<Inputs> {
    INPUTS.iter().find(|row| row.0 == intrinsic).map(|row| row.1)
}

/// With the attribute by which a function promises not to read it.
const INPUTS: [(Intrinsic, Inputs, &str); 10] = [
    (Intrinsic::DispatchPtr, Inputs::DISPATCH_PTR, "amdgpu-no-dispatch-ptr"),
    (Intrinsic::QueuePtr, Inputs::QUEUE_PTR, "amdgpu-no-queue-ptr"),
    (Intrinsic::ImplicitArgPtr, Inputs::IMPLICIT_ARGS, "amdgpu-no-implicitarg-ptr"),
    (Intrinsic::DispatchId, Inputs::DISPATCH_ID, "amdgpu-no-dispatch-id"),
    (Intrinsic::WorkgroupIdX, Inputs::WORKGROUP_ID_X, "amdgpu-no-workgroup-id-x"),
    (Intrinsic::WorkgroupIdY, Inputs::WORKGROUP_ID_Y, "amdgpu-no-workgroup-id-y"),
    (Intrinsic::WorkgroupIdZ, Inputs::WORKGROUP_ID_Z, "amdgpu-no-workgroup-id-z"),
    (Intrinsic::WorkitemIdX, Inputs::WORKITEM_ID_X, "amdgpu-no-workitem-id-x"),
    (Intrinsic::WorkitemIdY, Inputs::WORKITEM_ID_Y, "amdgpu-no-workitem-id-y"),
    (Intrinsic::WorkitemIdZ, Inputs::WORKITEM_ID_Z, "amdgpu-no-workitem-id-z"),
];

/// Whatever a function's attributes do not rule out.
fn possible_inputs(module: &Module, callee: Option<GlobalId>) -> Inputs {
    let attributes =
        callee.and_then(|callee| module.globals[callee].as_function()).map(|header| header.attributes.function);
    let ruled_out = |name| attributes.is_some_and(|set| module.has_attribute(set, name));
    INPUTS.iter().filter(|row| !ruled_out(row.2)).map(|row| row.1).collect()
}

/// The size and alignment of a variable.
pub fn extent(module: &Module, variable: GlobalId) -> (u64, u64) {
    let global = &module.globals[variable];
    let (size, align) =
        global.as_variable().map_or((0, 1), |data| (module.types.alloc_size(data.ty), module.types.alignment(data.ty)));
    (size.min(u32::MAX.into()), global.align.unwrap_or(align).max(1))
}

fn mentions(module: &Module, function: &Function) -> Mentions {
    let mut found = Mentions::default();
    let mut pending = Vec::with_capacity(function.inst_id_limit());
    for inst in function.all_insts().map(|inst| &function[inst]) {
        let is_asm = |callee| matches!(module.as_const(callee), Some(ConstKind::InlineAsm(_)));
        found.calls_indirectly |=
            matches!(inst.op, Op::Call(_)) && module.callee(inst).is_none() && !inst.callee().is_some_and(is_asm);
        for &operand in inst.operands() {
            if let Value::Const(constant) = operand {
                pending.push(constant);
            }
        }
    }
    while let Some(constant) = pending.pop() {
        match module.const_kind(constant) {
            ConstKind::Expr { operands, .. } | ConstKind::Aggregate(operands) => pending.extend(operands),
            &ConstKind::Global(id) => match &module.globals[id].kind {
                GlobalKind::Function(_) => _ = found.functions.insert(id),
                GlobalKind::Variable(_) if module.globals[id].address_space == LOCAL => _ = found.lds.insert(id),
                _ => {}
            },
            _ => {}
        }
    }
    found
}

impl ModuleFacts {
    pub fn new(module: &Module) -> Self {
        let direct: BTreeMap<GlobalId, Mentions> =
            wavelens_model::insert_all(module.definitions().map(|body| (body.id, mentions(module, body))));
        let is_kernel =
            |id: GlobalId| module.globals[id].as_function().is_some_and(|header| header.convention.is_kernel());
        let mut facts = Self::default();
        facts.gather_inputs(module, &direct);
        let mut kernels_of: BTreeMap<GlobalId, Vec<GlobalId>> = BTreeMap::new();
        let callable_with_lds: Vec<GlobalId> =
            direct.iter().filter(|(id, found)| !is_kernel(**id) && !found.lds.is_empty()).map(|(id, _)| *id).collect();
        for &kernel in direct.keys().filter(|&&id| is_kernel(id) && !callable_with_lds.is_empty()) {
            let mut reached = reach(&direct, kernel);
            if reached.iter().any(|id| direct.get(id).is_some_and(|found| found.calls_indirectly)) {
                reached.extend(&callable_with_lds);
            }
            let callees = reached.iter().filter(|&&id| !is_kernel(id)).filter_map(|id| direct.get(id));
            let variables: BTreeSet<GlobalId> = wavelens_model::insert_all(callees.flat_map(|found| &found.lds));
            for variable in variables {
                kernels_of.entry(variable).or_default().push(kernel);
            }
        }
        // A kernel that uses such a variable itself must leave room for it too.
        for (&kernel, found) in direct.iter().filter(|(id, _)| is_kernel(**id)) {
            for variable in &found.lds {
                kernels_of.entry(*variable).and_modify(|kernels| kernels.push(kernel));
            }
        }
        facts.place_shared_lds(module, &direct, kernels_of);
        facts
    }

    fn gather_inputs(&mut self, module: &Module, direct: &BTreeMap<GlobalId, Mentions>) {
        let mut callers: BTreeMap<GlobalId, Vec<GlobalId>> = BTreeMap::new();
        for (&id, found) in direct {
            let mut own = if found.calls_indirectly { possible_inputs(module, None) } else { Inputs::empty() };
            for &callee in &found.functions {
                match module.globals[callee].as_function().and_then(|header| header.intrinsic) {
                    Some(intrinsic) => own.extend(input_of(intrinsic)),
                    None if direct.contains_key(&callee) => callers.entry(callee).or_default().push(id),
                    None if module.global_name(callee).starts_with("llvm.") => {}
                    None => own |= possible_inputs(module, Some(callee)),
                }
            }
            self.inputs.insert(id, own);
        }
        let mut pending: Vec<GlobalId> = callers.keys().copied().collect();
        while let Some(callee) = pending.pop() {
            let needed = self.inputs[&callee];
            for &caller in callers.get(&callee).into_iter().flatten() {
                if !self.inputs[&caller].contains(needed) {
                    self.inputs.insert(caller, self.inputs[&caller] | needed);
                    pending.push(caller);
                }
            }
        }
    }

    fn place_shared_lds(
        &mut self,
        module: &Module,
        direct: &BTreeMap<GlobalId, Mentions>,
        kernels_of: BTreeMap<GlobalId, Vec<GlobalId>>,
    ) {
        let (unknown_size, sized): (Vec<_>, Vec<_>) =
            kernels_of.into_iter().partition(|(variable, _)| extent(module, *variable).0 == 0);
        for (variable, kernels) in sized {
            let (size, align) = extent(module, variable);
            let address =
                kernels.iter().map(|&kernel| self.shared_lds_end(kernel)).max().unwrap_or(0).next_multiple_of(align);
            self.shared_lds.insert(variable, address);
            self.shared_lds_end.extend(kernels.iter().map(|&kernel| (kernel, address + size)));
        }
        // The launch puts those of unknown size after all others, so every kernel that reaches one ends at one address.
        let kernels: BTreeSet<GlobalId> =
            wavelens_model::insert_all(unknown_size.iter().flat_map(|(_, kernels)| kernels).copied());
        let end = kernels.iter().map(|&kernel| self.place(module, kernel, &direct[&kernel].lds).1).max().unwrap_or(0);
        let own = kernels.iter().flat_map(|kernel| &direct[kernel].lds);
        let extents =
            unknown_size.iter().map(|(variable, _)| variable).chain(own).map(|&variable| extent(module, variable));
        let align = extents.filter(|&(size, _)| size == 0).map(|(_, align)| align).max().unwrap_or(1);
        self.shared_lds.extend(unknown_size.iter().map(|(variable, _)| (*variable, end.next_multiple_of(align))));
        self.static_lds_end.extend(kernels.into_iter().map(|kernel| (kernel, end.next_multiple_of(align))));
    }

    /// What a call must pass on; `None` is an indirect one.
    pub fn inputs_for(&self, module: &Module, callee: Option<GlobalId>) -> Inputs {
        callee.and_then(|callee| self.inputs.get(&callee).copied()).unwrap_or_else(|| possible_inputs(module, callee))
    }

    fn shared_lds_end(&self, kernel: GlobalId) -> u64 {
        self.shared_lds_end.get(&kernel).copied().unwrap_or(0)
    }

    /// The address of each LDS variable that a function can use, and the bytes that they take if it is an entry point.
    pub fn lds_layout(&self, module: &Module, function: &Function, is_entry: bool) -> (BTreeMap<GlobalId, u64>, u64) {
        let variables = mentions(module, function).lds;
        if is_entry {
            return self.place(module, function.id, &variables);
        }
        (variables.into_iter().filter_map(|variable| Some((variable, *self.shared_lds.get(&variable)?))).collect(), 0)
    }

    fn place(
        &self,
        module: &Module,
        kernel: GlobalId,
        variables: &BTreeSet<GlobalId>,
    ) -> (BTreeMap<GlobalId, u64>, u64) {
        let (mut addresses, mut own, mut end) = (BTreeMap::new(), Vec::new(), self.shared_lds_end(kernel));
        for &variable in variables {
            match (self.shared_lds.get(&variable), extent(module, variable)) {
                (Some(&address), (1.., _)) if address < end => _ = addresses.insert(variable, address),
                (_, extent) => own.push((extent, variable)),
            }
        }
        // The most aligned go first. Those of unknown size share the address at the end.
        wavelens_model::sort_by_key(&mut own, |&((size, align), _)| (size == 0, std::cmp::Reverse(align)));
        let fixed_end = self.static_lds_end.get(&kernel).copied().unwrap_or(0);
        for ((size, align), variable) in own {
            end = if size == 0 { end.max(fixed_end) } else { end }.next_multiple_of(align);
            addresses.insert(variable, end);
            end += size;
        }
        (addresses, end.max(fixed_end))
    }
}

fn reach(direct: &BTreeMap<GlobalId, Mentions>, from: GlobalId) -> BTreeSet<GlobalId> {
    let mut reached: BTreeSet<GlobalId> = wavelens_model::insert_all([from]);
    let mut pending = vec![from];
    while let Some(function) = pending.pop() {
        let callees = direct.get(&function).into_iter().flat_map(|found| &found.functions);
        pending.extend(callees.filter(|&&callee| reached.insert(callee)));
    }
    reached
}

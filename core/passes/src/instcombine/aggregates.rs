//! Rules for vectors, aggregates, addresses and what the compiler is asked at compile time.

use wavelens_analysis::Address;
use wavelens_ir::{ConstKind, Flags, Intrinsic, Op, Type, TypeKind, Value};

use super::Site;
use super::constants::{as_const, member, vector};

/// How many insertions an extraction looks through in one step.
const LONGEST_SEARCH: usize = 64;

/// Finds what was put where an instruction reads: a member or a lane.
pub fn read_back(site: &mut Site) -> Option<Value> {
    match site.inst().op.clone() {
        Op::ExtractValue(path) => read_member(site, &path),
        Op::ExtractElement => read_lane(site),
        Op::InsertElement => {
            let (whole, ty, lane) = (site.operand(0), site.ty(), site.unsigned(site.operand(2))?);
            let (element, module) =
                (as_const(site.operand(1)).filter(|_| whole.is_const())?, &mut *site.builder.module);
            let TypeKind::Vector { len, scalable: false, .. } = module.types[ty] else { return None };
            let pick = |index: u32| {
                if u128::from(index) == lane { Some(element) } else { as_const(member(module, whole, index.into())?) }
            };
            let lanes = (0..len).map(pick).collect::<Option<_>>()?;
            Some(vector(module, ty, lanes))
        }
        _ => None,
    }
}

fn read_member(site: &mut Site, path: &[u32]) -> Option<Value> {
    let mut whole = site.operand(0);
    for _ in 0..LONGEST_SEARCH {
        if whole.is_const() {
            return path.iter().try_fold(whole, |whole, &index| member(site.builder.module, whole, index.into()));
        }
        let Some(insert @ wavelens_ir::Inst { op: Op::InsertValue(written), .. }) = site.definition(whole) else {
            break;
        };
        match path.strip_prefix(&written[..]) {
            Some([]) => return Some(insert.operand(1)),
            Some(rest) => return site.rewrite(Op::ExtractValue(rest.into()), &[insert.operand(1)], Flags::empty()),
            None if written.starts_with(path) => break,
            None => whole = insert.operand(0),
        }
    }
    (whole != site.operand(0)).then(|| site.rewrite(Op::ExtractValue(path.into()), &[whole], Flags::empty()))?
}

fn read_lane(site: &mut Site) -> Option<Value> {
    let (mut whole, mut lane) = (site.operand(0), u32::try_from(site.unsigned(site.operand(1))?).ok()?);
    for _ in 0..LONGEST_SEARCH {
        let Some(inst) = site.definition(whole) else { break };
        match &inst.op {
            Op::InsertElement => match site.unsigned(inst.operand(2)) {
                Some(written) if written == lane.into() => return Some(inst.operand(1)),
                Some(_) => whole = inst.operand(0),
                None => break,
            },
            Op::ShuffleVector(mask) => {
                let Some(&Some(source)) = mask.get(lane as usize) else { break };
                let len = site.builder.module.types.vector_len(site.builder.type_of(inst.operand(0)))?;
                (whole, lane) = (inst.operand((source / len) as usize), source % len);
            }
            _ => break,
        }
    }
    member(site.builder.module, whole, lane.into()).or_else(|| {
        let lane = site.builder.module.int(Type::I32, lane.into());
        (whole != site.operand(0)).then(|| site.rewrite(Op::ExtractElement, &[whole, lane], Flags::empty()))?
    })
}

pub fn read_constant(site: &mut Site) -> Option<Value> {
    if !matches!(site.inst().op, Op::Load(access) if access.is_simple()) {
        return None;
    }
    let (ty, address) = (site.ty(), Address::of(site.builder.module, site.builder.function, site.operand(0)));
    let module = &mut *site.builder.module;
    let &ConstKind::Global(global) = module.as_const(address.base).filter(|_| address.terms.is_empty())? else {
        return None;
    };
    let global = &module.globals[global];
    let is_set_by_host = global.qualifiers.iter().any(|&word| module.text(word) == "externally_initialized");
    let is_final = !is_set_by_host && !global.linkage.is_replaceable();
    let mut part = global.as_variable().filter(|variable| variable.constant && is_final)?.initializer?;
    let mut offset = u64::try_from(address.offset).ok()?;
    while offset != 0 || module.const_type(part) != ty {
        let (types, whole) = (&module.types, module.const_type(part));
        let (index, start) = match types[whole] {
            TypeKind::Array { element, .. } => {
                let index = offset.checked_div(types.alloc_size(element))?;
                (index, index * types.alloc_size(element))
            }
            _ => {
                let starts =
                    (0..types.fields(whole)?.0.len()).map(|index| (index as u64, types.field_offset(whole, index)));
                starts.take_while(|&(_, start)| start <= offset).last()?
            }
        };
        (part, offset) = (as_const(member(module, part.into(), index)?)?, offset - start);
    }
    Some(part.into())
}

pub fn merge_offsets(site: &mut Site) -> Option<Value> {
    let Op::GetElementPtr { source } = site.inst().op else { return None };
    let (&base, indices) = site.inst().operands().split_first()?;
    if site.builder.type_of(base) == site.ty() && indices.iter().all(|&index| site.signed(index) == Some(0)) {
        return Some(base);
    }
    let inner = site.definition(base).filter(|inner| inner.op == site.inst().op && inner.ty == site.ty())?;
    let (&[outer_index], &[root, inner_index]) = (indices, inner.operands()) else { return None };
    let sum = i64::try_from(site.signed(outer_index)?.checked_add(site.signed(inner_index)?)?).ok()?;
    let keep = inner.flags & Flags::INBOUNDS;
    (site.builder.type_of(root) == site.ty()).then(|| {
        let sum = site.builder.module.int(Type::I64, sum.into());
        site.rewrite(Op::GetElementPtr { source }, &[root, sum], keep)
    })?
}

pub fn resolve_query(site: &mut Site) -> Option<Value> {
    match site.builder.module.intrinsic(site.inst())? {
        Intrinsic::Expect => Some(site.operand(0)),
        Intrinsic::IsConstant => site.unsigned(site.operand(0)).map(|_| site.int(1)),
        Intrinsic::WavefrontSize if !site.subtarget.processor().is_generic() => {
            Some(site.int(site.subtarget.wave_size().into()))
        }
        _ => None,
    }
}

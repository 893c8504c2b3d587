//! Orders the instructions of each block, in SSA form. First the function's peak of live VGPRs is lowered where that
//! is possible; then loads move up, to hide their latency, as far as that peak allows.

mod hoist;
mod region;
mod relieve;

use std::cmp::Reverse;

use wavelens_ir::RemarkKind;

use self::region::{Pressure, Stretches};
use super::Context;
use super::registers::Wave;
use crate::mir::{Function, Inst};

/// Hardware hands out VGPRs in blocks, so nothing is gained below this.
const FEWEST_VGPRS: i32 = 8;
/// SGPRs that loads may fill: what is left of a budget that costs no wave, after alignment and reserved ones.
const FREE_SGPRS: i32 = 56;
/// The allocator may need a little more than the peak.
const SLACK: i32 = 2;

pub fn schedule(function: &mut Function, context: &mut Context) {
    let subtarget = context.subtarget;
    let mut stretches = Stretches::new(function, Wave::of(subtarget));
    let mut peaks: Vec<(Pressure, usize)> = stretches.all.iter().map(|stretch| stretch.peak).zip(0..).collect();
    wavelens_model::sort_by_key(&mut peaks, |&(peak, _)| Reverse(peak.vector));
    let before = peaks.first().map_or(0, |&(peak, _)| peak.vector);
    let scalar = FREE_SGPRS.min(subtarget.max_sgprs() as i32 / 2 + 8);
    let mut peak = FEWEST_VGPRS;
    let mut relieved = Vec::new();
    for &(own, index) in &peaks {
        if own.vector <= peak {
            break;
        }
        let region = relieved.push_mut(stretches.region(function, index));
        peak = peak.max(relieve::relieve(region, own, scalar));
    }
    if peak < before {
        context.remark(RemarkKind::Applied, "lower-pressure", None, || {
            format!("Computing values next to their uses lowers the peak from {before} to {peak} live VGPRs.")
        });
    }

    let waves = subtarget.occupancy(peak as u32, 0, function.lds_size);
    let same_occupancy = subtarget.vgprs_for_occupancy(waves).min(subtarget.max_vgprs()) as i32 - SLACK;
    let vector = ((peak + 3) & !3).min(same_occupancy).max(peak);
    let mut relieved = relieved.into_iter();
    for (_, index) in peaks {
        let may_hoist = stretches.all[index].may_hoist;
        let Some(mut region) = relieved.next().or_else(|| may_hoist.then(|| stretches.region(function, index))) else {
            continue;
        };
        let stretch = &stretches.all[index];
        let insts = &mut function.blocks[stretch.block].insts[stretch.span.clone()];
        for (node, distance) in hoist::hoist_loads(&mut region, Pressure { scalar, vector }) {
            context.remark(RemarkKind::Applied, "hoist-load", Some(&insts[node]), || {
                format!("The load starts {distance} instructions earlier, within {vector} live VGPRs.")
            });
        }
        if !region.order.is_sorted() {
            apply(insts, &region.order);
        }
    }
}

fn apply(insts: &mut [Inst], order: &[usize]) {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    for at in 0..places.len() {
        while places[at] != at {
            let to = places[at];
            insts.swap(at, to);
            places.swap(at, to);
        }
    }
}

//! Lowers a region's peak of live VGPRs. Both sweeps keep the order that they are given, except that they take at
//! once any instruction that frees at least as many VGPRs as it fills.

use std::collections::BinaryHeap;

use super::region::{Node, Pressure, Region};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sweep {
    /// From the end: values are computed just before they are needed.
    Up,
    /// From the start: values are consumed as soon as they exist.
    Down,
}

/// A list of nodes for each of some keys, all in one vector.
struct Lists {
    starts: Vec<usize>,
    nodes: Vec<usize>,
}

impl Lists {
    /// Lists each node under the keys that `keys_of` gives for it.
    fn new(count: usize, nodes: &[Node], keys_of: fn(&Node) -> &[usize]) -> Self {
        let mut starts = vec![0; count + 1];
        nodes.iter().for_each(|node| keys_of(node).iter().for_each(|&key| starts[key] += 1));
        (1..=count).for_each(|key| starts[key] += starts[key - 1]);
        let mut listed = vec![0; starts[count]];
        for (place, node) in nodes.iter().enumerate().rev() {
            for &key in keys_of(node) {
                starts[key] -= 1;
                listed[starts[key]] = place;
            }
        }
        Self { starts, nodes: listed }
    }

    fn of(&self, key: usize) -> &[usize] {
        &self.nodes[self.starts[key]..self.starts[key + 1]]
    }
}

/// A region's edges the other way round.
struct Users {
    /// By node, those that must come after it.
    followers: Lists,
    /// By value.
    readers: Lists,
}

impl Users {
    fn of(Region { nodes, values, .. }: &Region) -> Self {
        Self {
            followers: Lists::new(nodes.len(), nodes, |node| &node.after),
            readers: Lists::new(values.len(), nodes, |node| &node.reads),
        }
    }
}

/// Keeps an order only if it is better, and needs no more SGPRs than before or than `free_sgprs`. Returns the new peak.
pub fn relieve(region: &mut Region, mut peak: Pressure, free_sgprs: i32) -> i32 {
    let mut improved = false;
    let users = Users::of(region);
    for (round, sweep) in [Sweep::Up, Sweep::Down, Sweep::Up].into_iter().enumerate() {
        if round == 2 && !improved {
            break;
        }
        let order = reorder(region, &users, sweep);
        let new = region.peak_of(&order);
        if new.vector < peak.vector && new.scalar <= peak.scalar.max(free_sgprs) {
            (region.order, peak, improved) = (order, new, true);
        }
    }
    peak.vector
}

fn reorder(region: &Region, users: &Users, sweep: Sweep) -> Vec<usize> {
    let Region { nodes, values, .. } = region;
    let is_up = sweep == Sweep::Up;
    let neighbours =
        |node: usize, upwards: bool| if upwards { &nodes[node].after[..] } else { users.followers.of(node) };
    let mut blockers: Vec<usize> = (0..nodes.len()).map(|node| neighbours(node, !is_up).len()).collect();
    let mut ranks = vec![0; nodes.len()];
    for (place, &node) in region.order.iter().enumerate() {
        ranks[node] = if is_up { place } else { nodes.len() - place };
    }
    // By value, how many of its readers have been taken.
    let mut taken = vec![0; values.len()];
    let is_free = |node: usize, taken: &[usize]| {
        let own =
            nodes[node].reads.iter().filter(|&&value| values[value].class.is_per_lane() && !values[value].escapes);
        let results = nodes[node].results.vector as usize;
        match sweep {
            Sweep::Up => results > 0 && own.filter(|&&value| taken[value] == 0).count() <= results,
            Sweep::Down => {
                own.filter(|&&value| taken[value] + 1 == users.readers.of(value).len()).count() >= results.max(1)
            }
        }
    };
    let entry = |node: usize, taken: &[usize]| (is_free(node, taken), ranks[node] as u32, node as u32);
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&node| blockers[node] == 0).map(|node| entry(node, &taken)).collect();
    let (mut done, mut order) = (vec![false; nodes.len()], Vec::with_capacity(nodes.len()));
    while let Some(node) = ready.pop().map(|(_, _, node)| node as usize) {
        if std::mem::replace(&mut done[node], true) {
            continue;
        }
        order.push(node);
        for &value in &nodes[node].reads {
            let readers = users.readers.of(value);
            taken[value] += 1;
            if taken[value] == if is_up { 1 } else { readers.len() - 1 } {
                for &reader in readers.iter().filter(|&&reader| !done[reader] && blockers[reader] == 0) {
                    ready.push(entry(reader, &taken));
                }
            }
        }
        for &next in neighbours(node, is_up) {
            blockers[next] -= 1;
            if blockers[next] == 0 {
                ready.push(entry(next, &taken));
            }
        }
    }
    if is_up {
        order.reverse();
    }
    order
}

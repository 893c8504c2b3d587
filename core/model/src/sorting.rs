//! Sorting that shares its code.
//!
//! The standard sorts are compiled afresh for each type and closure, at about 5 KB a time, which the page's first
//! download has no room for. These sort positions with one copy. Only a sort that shows in a profile should use its own.

/// A stable sort. `key` is called once for each item.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    if items.len() < 2 {
        return;
    }
    let keys: Vec<K> = items.iter().map(key).collect();
    if keys.is_sorted() {
        return;
    }
    let order = sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
    permute(order, &mut |a, b| items.swap(a, b));
}

/// As [`sort_by_key`], and faster, since it sorts plain numbers: each key with its item's place.
pub fn sort_by_number<T>(items: &mut [T], mut key: impl FnMut(&T) -> u32) {
    let mut keys: Vec<u64> = (0..).zip(&*items).map(|(place, item)| u64::from(key(item)) << 32 | place).collect();
    keys.sort_unstable();
    permute(keys.into_iter().map(|key| key as u32 as usize).collect(), &mut |a, b| items.swap(a, b));
}

/// A stable sort.
pub fn sort<T: Ord>(items: &mut [T]) {
    if items.is_sorted() {
        return;
    }
    let order = sorted_positions(items.len(), &|a, b| items[a].cmp(&items[b]));
    permute(order, &mut |a, b| items.swap(a, b));
}

/// Collects into a `BTreeMap` or a `BTreeSet` by inserting. Their own `collect` and `from` bring a copy of the sort.
pub fn insert_all<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}

#[inline(never)]
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> std::cmp::Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `order[place]` to each `place`, by walking each cycle once.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_sorts_as_in_the_standard_library() {
        for code in 0..4u32.pow(6) {
            let items: Vec<(u32, u32)> = (0..6).map(|place| (code >> (2 * place) & 3, 6 - place)).collect();
            let mut expected = items.clone();
            let (mut found, mut by_number) = (items.clone(), items);
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut found, |item| item.0);
            assert_eq!(found, expected);
            sort_by_number(&mut by_number, |item| item.0);
            assert_eq!(by_number, expected);
            expected.sort();
            sort(&mut found);
            assert_eq!(found, expected);
        }
    }
}

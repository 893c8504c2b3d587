//! Tables that give equal values the same small index.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use cranelift_entity::{EntityRef, entity_impl};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::table::Table;

/// An interned string: see [`Module::name`](crate::Module::name) and [`Module::text`](crate::Module::text).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

#[derive(Clone, Debug)]
pub(crate) struct Interner<K, V> {
    values: Table<K, V>,
    /// Each key with its value's hash, so that growing hashes nothing again.
    keys: HashTable<(K, u32)>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { values: Table::default(), keys: HashTable::new() }
    }
}

fn short_hash(value: &(impl Hash + ?Sized)) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// The table takes some bits from each end of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<K: EntityRef, V: Hash + Eq + Clone> Interner<K, V> {
    pub(crate) fn intern(&mut self, value: V) -> K {
        let hash = short_hash(&value);
        self.find_hashed(hash, &value).unwrap_or_else(|| self.add(hash, value))
    }

    /// Makes the value only if it is new.
    pub(crate) fn intern_borrowed<'a, Q: Hash + Eq + ?Sized>(&mut self, value: &'a Q) -> K
    where
        V: Borrow<Q> + From<&'a Q>,
    {
        let hash = short_hash(value);
        self.find_hashed(hash, value).unwrap_or_else(|| self.add(hash, value.into()))
    }

    pub(crate) fn find<Q: Hash + Eq + ?Sized>(&self, value: &Q) -> Option<K>
    where
        V: Borrow<Q>,
    {
        self.find_hashed(short_hash(value), value)
    }

    fn find_hashed<Q: Eq + ?Sized>(&self, hash: u32, value: &Q) -> Option<K>
    where
        V: Borrow<Q>,
    {
        self.keys
            .find(spread(hash), |&(key, own)| own == hash && self.values[key].borrow() == value)
            .map(|&(key, _)| key)
    }

    fn add(&mut self, hash: u32, value: V) -> K {
        let key = self.values.push(value);
        self.keys.insert_unique(spread(hash), (key, hash), |&(_, hash)| spread(hash));
        key
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.values.iter()
    }

    /// Changes every value in place. Values that differed must still differ.
    pub(crate) fn rewrite(&mut self, mut change: impl FnMut(&mut V)) {
        self.keys.clear();
        for (key, value) in self.values.iter_mut() {
            change(value);
            let hash = short_hash(value);
            self.keys.insert_unique(spread(hash), (key, hash), |&(_, hash)| spread(hash));
        }
    }

    pub(crate) fn get(&self, key: K) -> &V {
        &self.values[key]
    }
}

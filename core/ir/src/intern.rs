//! Tables that give equal values the same small index.

use std::hash::Hash;
use std::marker::PhantomData;

use cranelift_entity::{EntityRef, entity_impl};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// An interned string: see [`Module::name`](crate::Module::name) and [`Module::text`](crate::Module::text).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

#[derive(Clone, Debug)]
pub(crate) struct Interner<K, V> {
    values: IndexSet<V, FxBuildHasher>,
    key: PhantomData<K>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { values: IndexSet::default(), key: PhantomData }
    }
}

impl<K: EntityRef, V: Hash + Eq> Interner<K, V> {
    pub(crate) fn intern(&mut self, value: V) -> K {
        K::new(self.values.insert_full(value).0)
    }

    pub(crate) fn find<Q: Hash + indexmap::Equivalent<V> + ?Sized>(&self, value: &Q) -> Option<K> {
        self.values.get_index_of(value).map(K::new)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.values.iter().enumerate().map(|(index, value)| (K::new(index), value))
    }

    /// Changes every value in place. Values that differed must still differ.
    pub(crate) fn rewrite(&mut self, change: impl FnMut(V) -> V) {
        self.values = std::mem::take(&mut self.values).into_iter().map(change).collect();
    }

    pub(crate) fn get(&self, key: K) -> &V {
        &self.values[key.index()]
    }
}

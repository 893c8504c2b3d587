//! A growing table whose clones share storage.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::EntityRef;

const CHUNK: usize = 64;

/// Like `PrimaryMap`, but a clone copies a chunk only when it writes to it. Each function is compiled in a clone of
/// its module, which therefore must not cost as much as the module.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    full: Vec<Arc<[V; CHUNK]>>,
    rest: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { full: Vec::new(), rest: Vec::new(), key: PhantomData }
    }
}

impl<K: EntityRef, V: Clone> Table<K, V> {
    pub fn next_key(&self) -> K {
        K::new(self.full.len() * CHUNK + self.rest.len())
    }

    pub fn push(&mut self, value: V) -> K {
        let key = self.next_key();
        self.rest.push(value);
        if self.rest.len() == CHUNK {
            let chunk: Arc<[V]> = self.rest.drain(..).collect();
            self.full.extend(chunk.try_into());
        }
        key
    }

    pub fn keys(&self) -> impl Iterator<Item = K> + use<K, V> {
        (0..self.next_key().index()).map(K::new)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.full.iter().flat_map(|chunk| chunk.iter()).chain(&self.rest)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.full.iter_mut().flat_map(|chunk| Arc::make_mut(chunk).iter_mut()).chain(&mut self.rest)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.keys().zip(self.values())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.keys().zip(self.values_mut())
    }
}

impl<K: EntityRef, V> Index<K> for Table<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        match self.full.get(key.index() / CHUNK) {
            Some(chunk) => &chunk[key.index() % CHUNK],
            None => &self.rest[key.index() - self.full.len() * CHUNK],
        }
    }
}

impl<K: EntityRef, V: Clone> IndexMut<K> for Table<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        let in_full = self.full.len() * CHUNK;
        match self.full.get_mut(key.index() / CHUNK) {
            Some(chunk) => &mut Arc::make_mut(chunk)[key.index() % CHUNK],
            None => &mut self.rest[key.index() - in_full],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GlobalId;

    #[test]
    fn writing_to_a_clone_leaves_the_original() {
        let mut original = Table::<GlobalId, usize>::default();
        let keys: Vec<_> = (0..2 * CHUNK + 3).map(|value| original.push(value)).collect();
        let mut clone = original.clone();
        keys.iter().for_each(|&key| clone[key] += 1000);
        clone.push(7);
        assert!(original.iter().map(|(key, &value)| (key, value)).eq(keys.iter().copied().zip(0..)));
        assert!(clone.values().copied().eq((1000..1000 + keys.len()).chain([7])));
    }
}

//! Caches, and keys that compare by address.

use crate::Error;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

/// A value that is recomputed only when its key changes.
pub(crate) struct Cached<K, V>(Option<(K, V)>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    pub fn get_or_update(&mut self, key: K, create: impl FnOnce(&K) -> V) -> &mut V {
        self.0.take_if(|(cached_key, _)| *cached_key != key);
        let (_, value) = self.0.get_or_insert_with(|| {
            let value = create(&key);
            (key, value)
        });
        value
    }
}

impl<K, V> Cached<K, V> {
    pub fn get(&self) -> Option<&V> {
        self.0.as_ref().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self) -> Option<&mut V> {
        self.0.as_mut().map(|(_, value)| value)
    }
}

/// A cache whose values live only while a strong reference exists elsewhere.
pub(crate) struct WeakCache<K, V> {
    entries: HashMap<K, Weak<V>>,
    /// The entry count at which dead entries are next removed.
    eviction_threshold: usize,
}

impl<K, V> Default for WeakCache<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), eviction_threshold: 0 }
    }
}

impl<K: Eq + Hash, V> WeakCache<K, V> {
    pub fn get_or_try_insert(
        &mut self,
        key: K,
        create: impl FnOnce() -> Result<V, Error>,
    ) -> Result<Arc<V>, Error> {
        if let Some(value) = self.entries.get(&key).and_then(Weak::upgrade) {
            return Ok(value);
        }
        // A threshold of twice the live count keeps the amortised cost constant. The table's capacity would not do,
        // because tombstones make it depend on the hash seed.
        if self.entries.len() >= self.eviction_threshold {
            self.entries.retain(|_, value| value.strong_count() > 0);
            self.entries.shrink_to_fit();
            self.eviction_threshold = self.entries.len() * 2 + 4;
        }
        let value = Arc::new(create()?);
        self.entries.insert(key, Arc::downgrade(&value));
        Ok(value)
    }
}

/// A weak pointer that compares by address. It prevents reuse of the address, but does not keep the value alive.
pub(crate) struct WeakByAddress<T>(Weak<T>);

impl<T> WeakByAddress<T> {
    pub fn new(value: &Arc<T>) -> Self {
        Self(Arc::downgrade(value))
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl<T> Clone for WeakByAddress<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for WeakByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl<T> Eq for WeakByAddress<T> {}

impl<T> Hash for WeakByAddress<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// An `Arc` that compares by address.
pub(crate) struct ArcByAddress<T>(pub Arc<T>);

impl<T> Clone for ArcByAddress<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> std::ops::Deref for ArcByAddress<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> PartialEq for ArcByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for ArcByAddress<T> {}

impl<T> Hash for ArcByAddress<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

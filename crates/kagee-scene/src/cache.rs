//! Decoded files, kept from one reading of a scene to the next.
//!
//! An entry is good while every file that went into it has the same bytes. What is kept comes back at the
//! same address, which is how a renderer knows that it has already uploaded a mesh or an image.

use kagee_assets::{Error, Source};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Bytes = Option<Arc<[u8]>>;

/// What [`Scene::read_again`](crate::Scene::read_again) has decoded.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<(TypeId, String), Entry>>);

#[derive(Clone)]
struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    /// Every file that was asked for, with its bytes if it was there.
    made_from: Vec<(String, Bytes)>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    /// Forgets whatever was not made from these files.
    pub(crate) fn keep_only(&self, sorted: &[String]) {
        locked(&self.0).retain(|(_, path), _| sorted.binary_search(path).is_ok());
    }
}

/// A source that remembers what it was asked for, which includes the buffers and images of models.
pub(crate) struct Recorded<'a> {
    source: &'a dyn Source,
    cache: Option<&'a Cache>,
    /// With the bytes, if there is a cache to put them in.
    asked: Mutex<std::collections::BTreeMap<String, Bytes>>,
}

impl<'a> Recorded<'a> {
    pub fn new(source: &'a dyn Source, cache: Option<&'a Cache>) -> Self {
        Self { source, cache, asked: Mutex::default() }
    }

    pub fn files(&self) -> Vec<String> {
        locked(&self.asked).keys().cloned().collect()
    }

    /// What `read` makes of the file at `path`. A reader is known by its type, so it must capture nothing
    /// that changes its result.
    pub fn decode<T: Any + Send + Sync, E, Read: Fn(&dyn Source, &str) -> Result<T, E> + 'static>(
        &self,
        path: &str,
        read: &Read,
    ) -> Result<Arc<T>, E> {
        let Some(cache) = self.cache else { return read(self, path).map(Arc::new) };
        let key = (TypeId::of::<Read>(), path.to_owned());
        let unchanged = |(path, then): &(String, Bytes)| match (self.read(path).ok(), then) {
            (Some(now), Some(then)) => Arc::ptr_eq(&now, then) || now == *then,
            (now, then) => now.is_none() && then.is_none(),
        };
        let kept = locked(&cache.0).get(&key).cloned();
        let kept = kept.filter(|entry| entry.made_from.iter().all(unchanged));
        if let Some(value) = kept.and_then(|entry| entry.value.downcast().ok()) {
            return Ok(value);
        }
        let own = Recorded::new(self, self.cache);
        let value = Arc::new(read(&own, path)?);
        let made_from = std::mem::take(&mut *locked(&own.asked)).into_iter().collect();
        locked(&cache.0).insert(key, Entry { value: value.clone(), made_from });
        Ok(value)
    }
}

impl Source for Recorded<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        let read = self.source.read(path);
        locked(&self.asked).insert(path.to_owned(), self.cache.and_then(|_| read.as_ref().ok().cloned()));
        read
    }

    fn length(&self, path: &str) -> Option<u64> {
        self.source.length(path)
    }

    fn describe(&self, path: &str) -> String {
        self.source.describe(path)
    }
}

//! Work that starts on another thread, and blocks only the first caller that needs its result.
//!
//! Mesh simplification and mipmap generation are most of the cost of spawning. As background tasks they overlap
//! each other and pipeline compilation, and their results do not depend on scheduling.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};

/// A task with fewer items than this costs less than waking a thread.
const MIN_BACKGROUND_ITEM_COUNT: usize = 256;

type Job<T> = Box<dyn FnOnce() -> T + Send>;

pub(crate) struct BackgroundTask<T>(Arc<LazyLock<T, Job<T>>>);

impl<T: Send + Sync + 'static> BackgroundTask<T> {
    /// `item_count` is the number of texels or indices that `job` processes.
    pub fn spawn(item_count: usize, job: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::new(LazyLock::new(Box::new(job) as Job<T>));
        // A browser has no other thread, and a stall while loading is better than one in a later frame.
        if item_count < MIN_BACKGROUND_ITEM_COUNT || cfg!(target_family = "wasm") {
            LazyLock::force(&result);
        } else {
            let weak_result = Arc::downgrade(&result);
            rayon::spawn(move || {
                if let Some(result) = weak_result.upgrade() {
                    LazyLock::force(&result);
                }
            });
        }
        Self(result)
    }
}

impl<T> Deref for BackgroundTask<T> {
    type Target = T;

    /// Runs the job on this thread if no other thread has started it.
    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

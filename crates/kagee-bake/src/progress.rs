//! Adds up the work that threads finish, and reports it in order.

use std::sync::{Mutex, PoisonError};

pub(crate) struct Progress<'a> {
    report: &'a (dyn Fn(f32) + Sync),
    total: u64,
    done: Mutex<u64>,
}

impl<'a> Progress<'a> {
    /// `total` is in rays, roughly.
    pub fn new(total: u64, report: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self { report, total: total.max(1), done: Mutex::new(0) }
    }

    /// Reports at most a thousand times in all, and under the lock, so that values never go back.
    pub fn add(&self, work: u64) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        let [before, after] = [*done, *done + work].map(|done| (done * 1000 / self.total).min(999));
        *done += work;
        if after > before {
            (self.report)(after as f32 / 1000.0);
        }
    }
}

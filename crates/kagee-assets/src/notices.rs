//! What a reader skipped or guessed in a file that it still accepts.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

/// The most notices that are reported for one file.
const MAX_NOTICES: usize = 20;

/// Collects notices from any thread. They are sorted, so the result does not depend on scheduling.
#[derive(Default)]
pub(crate) struct Notices(Mutex<BTreeSet<String>>);

impl Notices {
    pub fn add(&self, message: impl Display) {
        let mut messages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        messages.insert(message.to_string());
        // One more than the limit is kept, to show that the limit was passed.
        if messages.len() > MAX_NOTICES + 1 {
            messages.pop_last();
        }
    }

    /// Each message, prefixed with `file_name`.
    pub fn into_messages(self, file_name: &str) -> Vec<String> {
        let mut messages = Vec::from_iter(self.0.into_inner().unwrap_or_else(PoisonError::into_inner));
        if let Some(excess) = messages.get_mut(MAX_NOTICES) {
            *excess = format!("only the first {MAX_NOTICES} of its notices are shown");
        }
        messages.iter().map(|message| format!("{file_name}: {message}")).collect()
    }
}

//! The only query for the batches of a view, so that no technique can miss the view's layer mask.

use super::ViewCamera;
use crate::scene::{Batch, BatchId, Batches};

#[derive(Clone, Copy)]
pub(crate) struct BatchQuery<'a> {
    batches: &'a Batches,
    layers: u64,
    is_reflection: bool,
}

impl std::ops::Index<BatchId> for BatchQuery<'_> {
    type Output = Batch;

    fn index(&self, id: BatchId) -> &Batch {
        &self.batches[id]
    }
}

impl<'a> BatchQuery<'a> {
    pub fn new(batches: &'a Batches, camera: &ViewCamera) -> Self {
        Self { batches, layers: camera.layers, is_reflection: camera.is_reflection() }
    }

    /// Iterates over the batches in the view's layers, including those that only cast shadows.
    pub fn iter(self) -> impl Iterator<Item = (BatchId, &'a Batch)> + Clone {
        self.batches.iter_in_all_layers().filter(move |(_, batch)| batch.key.layers & self.layers != 0)
    }

    /// Iterates over the batches that the camera draws if they are inside its frustum.
    pub fn iter_drawn(self) -> impl Iterator<Item = (BatchId, &'a Batch)> + Clone {
        self.iter()
            .filter(move |(_, batch)| batch.key.is_drawn && (batch.key.is_reflected || !self.is_reflection))
    }
}

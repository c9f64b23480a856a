//! Geometry for culling and ordering that depends on nothing else in the renderer.

mod frustum;
mod screen_grid;
mod sort_order;

pub(crate) use frustum::Frustum;
pub(crate) use screen_grid::ScreenGrid;
pub(crate) use sort_order::{SortClass, SortOrder, to_ordered_bits};

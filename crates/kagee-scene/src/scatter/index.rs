//! The spatial index that all the scatters of a scene share.
//!
//! An R-tree holds the rectangle of each instance that a pattern has matched, and an instance gets a grid of its
//! triangles when a point first falls in its rectangle. Each distinct pattern is matched once. A scatter therefore
//! costs time for its own points, not for the objects that it names.

use super::geometry::{Geometry, GeometryKind, InstanceId, swap_axes_if_2d};
use crate::Problem;
use crate::cast::Cast;
use crate::file::Table;
use crate::limits::MAX_GROUND_TRIANGLES;
use glam::{Vec2, Vec3Swizzles};
use kagee_data::{Bounds, Plan};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use std::collections::{HashMap, HashSet};
use wildmatch::WildMatch;

/// In `f64`, so that the R-tree's areas cannot overflow.
type Leaf = GeomWithData<Rectangle<[f64; 2]>, InstanceId>;

pub(crate) struct ScatterIndex {
    /// For `on`.
    pub(super) surfaces: InstanceIndex,
    /// For `avoid`.
    pub(super) footprints: InstanceIndex,
}

impl Default for ScatterIndex {
    fn default() -> Self {
        Self {
            surfaces: InstanceIndex::new(GeometryKind::Surface),
            footprints: InstanceIndex::new(GeometryKind::Footprint),
        }
    }
}

impl ScatterIndex {
    /// Adds an entry that has just been placed to the patterns that match it.
    pub fn add_placed_entry(&mut self, cast: &Cast, entry: usize) {
        for index in [&mut self.surfaces, &mut self.footprints] {
            for pattern in index.waiting_patterns.remove(&entry).unwrap_or_default() {
                index.add_match(cast, pattern, entry);
            }
        }
    }
}

/// The indices of some patterns in an [`InstanceIndex`].
pub(super) struct Selection(Vec<usize>);

/// The placed entries that one pattern matches.
#[derive(Default)]
struct PatternMatches {
    entries: HashSet<usize>,
    triangle_count: f64,
    /// Whether it matches any name, even that of an entry that is not placed.
    matches_any_name: bool,
}

pub(super) struct InstanceIndex {
    geometry: Geometry,
    /// Each name with the result of [`fold_case`], sorted by that.
    sorted_names: Vec<(String, String)>,
    pattern_indices: HashMap<String, usize>,
    patterns: Vec<PatternMatches>,
    /// For each entry that is not placed yet, the patterns that match it.
    waiting_patterns: HashMap<usize, Vec<usize>>,
    indexed_entries: HashSet<usize>,
    /// The leaves that `select` has yet to add to `tree`.
    new_leaves: Vec<Leaf>,
    tree: RTree<Leaf>,
    grids: HashMap<InstanceId, Plan>,
    grid_triangle_count: usize,
}

impl InstanceIndex {
    fn new(kind: GeometryKind) -> Self {
        Self {
            geometry: Geometry::new(kind),
            sorted_names: Vec::new(),
            pattern_indices: HashMap::new(),
            patterns: Vec::new(),
            waiting_patterns: HashMap::new(),
            indexed_entries: HashSet::new(),
            new_leaves: Vec::new(),
            tree: RTree::new(),
            grids: HashMap::new(),
            grid_triangle_count: 0,
        }
    }

    /// Prepares for queries of the placed objects that match `patterns`. Each pattern must match one.
    pub fn select(&mut self, patterns: &[String], cast: &Cast, table: Table) -> Result<Selection, Problem> {
        let mut selection = Vec::new();
        for pattern in patterns {
            let index =
                self.pattern_indices.get(pattern).copied().unwrap_or_else(|| self.add_pattern(cast, pattern));
            if !self.patterns[index].matches_any_name {
                return Err(table.blame(&cast.unknown_name(pattern)));
            }
            if self.patterns[index].entries.is_empty() {
                let problem =
                    Problem::new(format!("{pattern:?} has no place yet when this scatter is spread"));
                let help = "a scatter cannot name itself, an attached object, or a later scatter that has `on` or `avoid`";
                return Err(problem.at(table.find(pattern)).help(help));
            }
            selection.push(index);
        }
        self.update_tree();
        if self.grid_triangle_count > MAX_GROUND_TRIANGLES {
            self.grids.clear();
            self.grid_triangle_count = 0;
        }
        Ok(Selection(selection))
    }

    fn add_pattern(&mut self, cast: &Cast, pattern: &str) -> usize {
        if self.sorted_names.is_empty() {
            self.sorted_names.extend(cast.names.keys().map(|name| (fold_case(name), name.clone())));
            self.sorted_names.sort();
        }
        // Only the names that start with the text before the first wildcard can match.
        let prefix = fold_case(pattern.split(['*', '?']).next().unwrap_or_default());
        let first = self.sorted_names.partition_point(|(folded, _)| *folded < prefix);
        let candidates =
            self.sorted_names[first..].iter().take_while(|(folded, _)| folded.starts_with(&prefix));
        let matcher = WildMatch::new_case_insensitive(pattern);
        let matched_names = candidates.map(|(_, name)| name).filter(|name| matcher.matches(name));
        let entries: Vec<usize> = matched_names.flat_map(|name| cast.named(name)).copied().collect();

        let index = self.patterns.len();
        self.pattern_indices.insert(pattern.to_owned(), index);
        self.patterns.push(PatternMatches { matches_any_name: !entries.is_empty(), ..Default::default() });
        for entry in entries {
            if cast.entries[entry].placed {
                self.add_match(cast, index, entry);
            } else {
                self.waiting_patterns.entry(entry).or_default().push(index);
            }
        }
        index
    }

    fn add_match(&mut self, cast: &Cast, pattern: usize, entry: usize) {
        let look = &cast.looks[cast.entries[entry].look];
        let instance_count = cast.entries[entry].instances.len();
        let index_count: usize = look.parts.iter().map(|part| part.of(&look.model).mesh.indices.len()).sum();
        self.patterns[pattern].entries.insert(entry);
        self.patterns[pattern].triangle_count += (index_count / 3) as f64 * instance_count as f64;
        if !self.indexed_entries.insert(entry) {
            return;
        }
        for id in (0..instance_count).map(|instance| InstanceId { entry, instance }) {
            let bounds = self.geometry.compute_bounds(cast, id);
            if !bounds.is_empty() && bounds.min.is_finite() && bounds.max.is_finite() {
                let [min, max] = project_bounds(bounds, cast.is_2d).map(|corner| corner.as_dvec2().into());
                self.new_leaves.push(Leaf::new(Rectangle::from_corners(min, max), id));
            }
        }
    }

    /// Bulk loading is several times faster for each leaf than insertion, so a large batch rebuilds the tree.
    fn update_tree(&mut self) {
        let mut leaves = std::mem::take(&mut self.new_leaves);
        if leaves.len() * 8 > self.tree.size() {
            leaves.extend(self.tree.iter().copied());
            self.tree = RTree::bulk_load(leaves);
        } else {
            leaves.into_iter().for_each(|leaf| self.tree.insert(leaf));
        }
    }

    /// Returns the number of triangles in the meshes of the selected instances.
    pub fn count_triangles(&self, selection: &Selection) -> f64 {
        selection.0.iter().map(|&pattern| self.patterns[pattern].triangle_count).sum()
    }

    /// Returns the height of the highest selected triangle over `point`.
    pub fn find_height(&mut self, selection: &Selection, cast: &Cast, point: Vec2) -> Option<f32> {
        self.query(selection, cast, point, 0.0, |grid| grid.height(point)).flatten().reduce(f32::max)
    }

    /// Whether a selected triangle is over `point`, or less than `distance` from it.
    pub fn is_within(&mut self, selection: &Selection, cast: &Cast, point: Vec2, distance: f32) -> bool {
        self.query(selection, cast, point, distance, |grid| grid.is_within(point, distance))
            .any(|is_near| is_near)
    }

    /// Applies `test` to the grid of each selected instance whose rectangle is within `distance` of `point`.
    fn query<T>(
        &mut self,
        selection: &Selection,
        cast: &Cast,
        point: Vec2,
        distance: f32,
        test: impl Fn(&Plan) -> T,
    ) -> impl Iterator<Item = T> {
        let Self { geometry, patterns, tree, grids, grid_triangle_count, .. } = self;
        let [min, max] = [point - distance, point + distance].map(|corner| corner.as_dvec2().into());
        let leaves = (!selection.0.is_empty())
            .then(|| tree.locate_in_envelope_intersecting(AABB::from_corners(min, max)));
        let is_selected = |id: &InstanceId| {
            selection.0.iter().any(|&pattern| patterns[pattern].entries.contains(&id.entry))
        };
        leaves.into_iter().flatten().map(|leaf| leaf.data).filter(is_selected).map(move |id| {
            test(grids.entry(id).or_insert_with(|| {
                let triangles = geometry.list_triangles(cast, id);
                *grid_triangle_count += triangles.len();
                let rectangle = project_bounds(Bounds::of(triangles.iter().flatten().copied()), cast.is_2d);
                let projected = triangles
                    .iter()
                    .map(|triangle| triangle.map(|corner| swap_axes_if_2d(corner, cast.is_2d)));
                Plan::new(projected, rectangle, 0.0)
            }))
        })
    }
}

/// Returns the minimum and maximum corners of `bounds` in the plane that copies are scattered over.
fn project_bounds(bounds: Bounds, is_2d: bool) -> [Vec2; 2] {
    [bounds.min, bounds.max].map(|corner| swap_axes_if_2d(corner.into(), is_2d).xz())
}

/// Lower-cases each character separately, as `WildMatch` does.
fn fold_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).collect()
}

//! Corrects the translucent order around large surfaces.
//!
//! Sorting by the depth of each centre fails for a surface that is much larger than its neighbours: a ghost above
//! the far half of a lake is sorted before the lake. So the largest translucent instances act as the nodes of a BSP
//! tree. Each moves what is behind it before itself and what is in front of it after itself, and the depth order is
//! kept within each side. A frame in which the depth order contradicts no separator is left unchanged.

use super::sorted::SortedPhase;
use crate::gpu::DataTexture;
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use crate::scene::{BatchKey, Scene};
use crate::visibility::{PhaseItem, ViewCamera, VisibleSet};
use glam::{Vec2, Vec3A};
use kagee_data::Bounds;
use std::ops::Range;

/// Only this many of the largest instances are separators. Coplanar instances share one.
const MAX_SEPARATORS: usize = 8;
/// A box whose thickness is below this fraction of its width counts as a sheet.
const MAX_SHEET_THICKNESS: f32 = 0.25;

/// An item or a custom draw.
#[derive(Clone, Copy)]
struct Element {
    /// An index into the phase's keys, or past their end, into its custom draws.
    source_index: usize,
    /// `None` for something that surrounds the camera, such as weather.
    bounds: Option<Bounds>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Behind,
    /// The separator itself, or a sheet in its plane.
    Coplanar,
    InFront,
}

/// One face of a separator's oriented box.
#[derive(Clone, Copy, Default)]
struct BoxFace {
    normal: Vec3A,
    point: Vec3A,
    faces_camera: bool,
}

impl BoxFace {
    /// Returns the distance of the centre of `bounds` outside this face, and the extent of `bounds` along its normal.
    fn measure(&self, bounds: Bounds) -> (f32, f32) {
        (self.normal.dot(bounds.centre() - self.point), self.normal.abs().dot(bounds.half()))
    }
}

struct Separator {
    source_index: usize,
    bounds: Bounds,
    faces: [BoxFace; 6],
    /// If it is a sheet, its large face on the camera's side.
    sheet_face: Option<BoxFace>,
    is_closed: bool,
    /// The distance within which another sheet is coplanar with it.
    tolerance: f32,
}

/// Returns whether the instances of a batch have a fixed local box, and hide what is behind them.
fn can_separate(key: &BatchKey) -> bool {
    let excluded_defs =
        ShaderDefs::SKIN | ShaderDefs::BILLBOARD | ShaderDefs::ADD | ShaderDefs::MTOON_MATERIAL;
    key.is_translucent() && !key.is_2d && !key.defs.intersects(excluded_defs)
}

/// Returns the bounds by which `item` is classified: those of its object, if its primitives must stay together.
fn get_sort_bounds(scene: &Scene, item: &PhaseItem) -> Bounds {
    let batch = &scene.batches[item.batch];
    let instance = &batch.instances[item.instance_index as usize];
    let object_bounds = scene.objects[instance.owner].bounds;
    let sorts_with_object =
        !batch.key.is_translucent() || instance.sort_point == object_bounds.centre().into();
    if sorts_with_object || batch.key.is_tile_map { object_bounds } else { item.bounds }
}

impl Separator {
    /// Returns `None` if the instance is degenerate, or the camera is inside its box.
    fn new(
        scene: &Scene,
        data: &DataTexture,
        camera: &ViewCamera,
        item: &PhaseItem,
        element: Element,
    ) -> Option<Self> {
        let batch = &scene.batches[item.batch];
        let bounds = element.bounds?;
        let transform = instance_data::read_transform(data, batch.addresses[item.instance_index as usize]);
        let local_bounds = if batch.key.atlas_page.is_some() {
            // A sprite or a map lies in its local XY plane.
            let enclosing = bounds.transformed(&transform.inverse());
            Bounds { min: enclosing.min.with_z(0.0), max: enclosing.max.with_z(0.0) }
        } else {
            batch.key.mesh.bounds
        };
        let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
        let centre = transform.transform_point3a(local_bounds.centre());
        let half_sizes = Vec3A::from(axes.map(Vec3A::length)) * local_bounds.half();
        let mut faces = [BoxFace::default(); 6];
        for (index, face) in faces.iter_mut().enumerate() {
            let axis = index / 2;
            let sign = if index % 2 == 0 { 1.0 } else { -1.0 };
            let normal = axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3]).normalize_or_zero();
            face.normal = if normal.dot(axes[axis]) < 0.0 { -normal } else { normal } * sign;
            face.point = centre + axes[axis] * local_bounds.half()[axis] * sign;
            let to_camera = if camera.is_perspective {
                Vec3A::from(camera.eye) - face.point
            } else {
                (-camera.forward()).into()
            };
            face.faces_camera = face.normal.dot(to_camera) > 0.0;
        }
        let thin_axis = half_sizes.min_position();
        let width = half_sizes[(thin_axis + 1) % 3].min(half_sizes[(thin_axis + 2) % 3]);
        let is_sheet = half_sizes[thin_axis] < width * MAX_SHEET_THICKNESS;
        let sheet_face =
            faces[thin_axis * 2..][..2].iter().copied().find(|face| is_sheet && face.faces_camera);
        faces.iter().any(|face| face.faces_camera).then_some(Self {
            source_index: element.source_index,
            bounds,
            faces,
            sheet_face,
            is_closed: !batch.key.mesh.is_open,
            tolerance: 1e-4 + centre.length() * 1e-6,
        })
    }

    fn is_coplanar(&self, element: &Element) -> bool {
        let lies_in_sheet = |(face, bounds): (BoxFace, Bounds)| {
            let (distance, extent) = face.measure(bounds);
            distance.abs() + extent <= self.tolerance
        };
        element.source_index == self.source_index
            || element.bounds == Some(self.bounds)
            || self.sheet_face.zip(element.bounds).is_some_and(lies_in_sheet)
    }

    /// Returns the side of `element`, or `None` if that is ambiguous. `is_extended` says that other sheets continue
    /// this one beyond its edges.
    fn classify(&self, element: &Element, is_extended: bool) -> Option<Side> {
        let Some(bounds) = element.bounds else { return Some(Side::InFront) };
        if self.is_coplanar(element) {
            return Some(Side::Coplanar);
        }
        let is_outside = |face: &BoxFace| {
            let (distance, extent) = face.measure(bounds);
            distance >= extent - self.tolerance && face.normal != Vec3A::ZERO
        };
        if let Some(face) = self.sheet_face {
            let (distance, extent) = face.measure(bounds);
            if is_outside(&face) {
                return Some(Side::InFront);
            }
            // What crosses the sheet is in front of it, unless three quarters of it are behind.
            let is_beyond_edge = || self.faces.iter().any(|face| !face.faces_camera && is_outside(face));
            let is_behind = distance < -0.5 * extent || !is_extended && is_beyond_edge();
            return Some(if is_behind { Side::Behind } else { Side::InFront });
        }
        if self.faces.iter().any(|face| face.faces_camera && is_outside(face)) {
            return Some(Side::InFront);
        }
        let is_inside = self.is_closed && self.faces.iter().all(|face| face.measure(bounds).0 < 0.0);
        (is_inside || self.faces.iter().any(is_outside)).then_some(Side::Behind)
    }

    /// Returns the side of each of `elements`. An ambiguous one keeps its side in the current order.
    fn classify_all(&self, elements: &[Element]) -> Vec<Side> {
        let is_extended =
            elements.iter().any(|element| element.bounds != Some(self.bounds) && self.is_coplanar(element));
        let mut current_side = Side::Behind;
        let classify = |element: &Element| {
            if element.source_index == self.source_index {
                current_side = Side::InFront;
            }
            self.classify(element, is_extended).unwrap_or(current_side)
        };
        elements.iter().map(classify).collect()
    }

    /// Returns whether an element that overlaps this separator on screen is on the wrong side of it in `elements`.
    fn is_violated(&self, camera: &ViewCamera, elements: &[Element]) -> bool {
        let sides = self.classify_all(elements);
        let mut coplanar_indices = (0..sides.len()).filter(|&index| sides[index] == Side::Coplanar);
        let coplanar_bounds = coplanar_indices.clone().filter_map(|index| elements[index].bounds);
        let [min, max] = camera.project_bounds(coplanar_bounds.fold(Bounds::EMPTY, Bounds::union));
        let Some(first) = coplanar_indices.next() else { return false };
        let last = coplanar_indices.next_back().unwrap_or(first);
        let matters = |bounds: Bounds| {
            let [other_min, other_max]: [Vec2; 2] = camera.project_bounds(bounds);
            // Volumes of similar size are ordered well by their centres.
            let is_smaller = bounds.half().length() * 2.0 < self.bounds.half().length();
            (is_smaller || self.sheet_face.is_some())
                && other_min.cmplt(max).all()
                && other_max.cmpgt(min).all()
        };
        elements.iter().zip(sides).enumerate().any(|(index, (element, side))| {
            let is_misplaced = side == Side::InFront && index < last || side == Side::Behind && index > first;
            is_misplaced && element.bounds.is_some_and(matters)
        })
    }
}

impl SortedPhase {
    /// Reorders the items and the custom draws, which must be sorted, around the separators among the items.
    pub(super) fn apply_separators(
        &mut self,
        scene: &Scene,
        data: &DataTexture,
        camera: &ViewCamera,
        visible: &VisibleSet,
    ) {
        let has_candidates = visible.batches.iter().any(|batch| can_separate(&scene.batches[batch.id].key));
        if !has_candidates || self.keys.len() + self.custom_draws.len() < 2 {
            return;
        }
        let get_item =
            |index: usize| self.keys.get(index).map(|&(_, item_index)| &visible.items[item_index as usize]);
        let mut elements = self.list_elements(scene, visible);
        let is_candidate = |element: &&Element| {
            get_item(element.source_index).is_some_and(|item| can_separate(&scene.batches[item.batch].key))
        };
        let mut candidates: Vec<Element> = elements.iter().filter(is_candidate).copied().collect();
        let mut separators = Vec::new();
        for _ in 0..MAX_SEPARATORS {
            let get_size =
                |element: &Element| element.bounds.map_or(0.0, |bounds| bounds.half().length_squared());
            let Some(&largest) = candidates.iter().max_by(|a, b| get_size(a).total_cmp(&get_size(b))) else {
                break;
            };
            let separator = get_item(largest.source_index)
                .and_then(|item| Separator::new(scene, data, camera, item, largest));
            candidates.retain(|element| match &separator {
                Some(separator) => !separator.is_coplanar(element),
                None => element.bounds != largest.bounds,
            });
            separators.extend(separator);
        }
        // A larger separator is applied even if it is satisfied, so that a smaller one cannot violate it.
        let Some(last_violated) =
            separators.iter().rposition(|separator| separator.is_violated(camera, &elements))
        else {
            return;
        };
        let mut boundaries = vec![0, elements.len()];
        for separator in &separators[..=last_violated] {
            partition(&mut elements, &mut boundaries, separator);
        }
        self.store_elements(&elements);
    }

    fn list_elements(&self, scene: &Scene, visible: &VisibleSet) -> Vec<Element> {
        let create_elements = |indices: Range<usize>| {
            indices.map(|source_index| {
                let item = &visible.items[self.keys[source_index].1 as usize];
                Element { source_index, bounds: Some(get_sort_bounds(scene, item)) }
            })
        };
        let mut elements = Vec::with_capacity(self.keys.len() + self.custom_draws.len());
        let mut start = 0;
        for (source_index, (item_count, _, draw)) in (self.keys.len()..).zip(&self.custom_draws) {
            elements.extend(create_elements(start..*item_count));
            let bounds = draw.position.map(|position| Bounds::around(position.into(), Vec3A::ZERO));
            elements.push(Element { source_index, bounds });
            start = *item_count;
        }
        elements.extend(create_elements(start..self.keys.len()));
        elements
    }

    fn store_elements(&mut self, elements: &[Element]) {
        let old_keys = std::mem::take(&mut self.keys);
        let old_draws = std::mem::take(&mut self.custom_draws);
        for element in elements {
            if let Some(&key) = old_keys.get(element.source_index) {
                self.keys.push(key);
            } else {
                let (_, key, draw) = &old_draws[element.source_index - old_keys.len()];
                self.custom_draws.push((self.keys.len(), *key, draw.clone()));
            }
        }
    }
}

/// Stably sorts by side the range between `boundaries` that holds `separator`, and adds the sides' boundaries.
fn partition(elements: &mut [Element], boundaries: &mut Vec<usize>, separator: &Separator) {
    let Some(position) = elements.iter().position(|element| element.source_index == separator.source_index)
    else {
        return;
    };
    let end_index = boundaries.partition_point(|&boundary| boundary <= position);
    let start = boundaries[end_index - 1];
    let range = &mut elements[start..boundaries[end_index]];
    let mut sorted: Vec<_> = separator.classify_all(range).into_iter().zip(range.iter().copied()).collect();
    sorted.sort_by_key(|&(side, _)| side);
    for (element, &(_, sorted_element)) in range.iter_mut().zip(&sorted) {
        *element = sorted_element;
    }
    let side_starts = [Side::Coplanar, Side::InFront]
        .map(|side| start + sorted.partition_point(|&(other, _)| other < side));
    boundaries.splice(end_index..end_index, side_starts);
}

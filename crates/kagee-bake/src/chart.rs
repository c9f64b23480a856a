//! Chooses the size of each part's image.
//!
//! Texels are a little smaller than a shadow's edge. Where the budget or the page makes them much
//! larger, the sun's shadow is left to the renderer, whose map follows the camera.

use crate::atlas::PAGE;
use crate::sky::REACH;
use crate::sun::Sun;
use crate::target::{Layout, Layouts};
use crate::world::{Placed, World};
use glam::{UVec2, Vec2, Vec3A, Vec3Swizzles};
use kagee_data::{BakedMapping, Bounds};

/// Texels for each kind of mapping. They have a budget each, so that a crowd of props cannot coarsen
/// the ground.
const BUDGET: u64 = PAGE as u64 * PAGE as u64;
/// Metres across a texel: no finer is ever needed, occlusion needs no finer, and coarser would smear it.
const FINEST: f32 = 0.015;
const OCCLUSION: f32 = 0.1;
const COARSEST: f32 = REACH / 4.0;

/// A part's image, before it has a place in an atlas.
pub(crate) struct Chart {
    /// Its index among the world's parts.
    pub part: usize,
    pub layout: Layout,
    pub grid: Grid,
    /// Whether it covers only the middle of a wide ground. It then needs a page to itself and a white
    /// border, which the renderer's sampler repeats outwards.
    pub cropped: bool,
}

/// How texels lie over a layout's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub size: UVec2,
    /// `texel = coordinates × density − corner`. The corner is whole, so that tiles of ground share texels.
    pub density: f32,
    pub corner: Vec2,
    /// Metres across a texel.
    pub texel: f32,
    pub live_sun: bool,
}

/// A chart for each receiver that can have one.
pub(crate) fn plan(world: &World, sun: Sun) -> Vec<Chart> {
    let mut layouts = Layouts::default();
    let mut candidates = Vec::new();
    // An edge half a metre from its caster spans 1.7 texels.
    let wanted = (0.6 * (sun.blur + 0.5 * sun.spread)).max(FINEST);
    for (index, part) in world.parts.iter().enumerate().filter(|(_, part)| part.piece().duties.receives) {
        if let Some(mut layout) = layouts.of(part) {
            let wide = (layout.max - layout.min).element_product() > (1024.0 * wanted.min(OCCLUSION)).powi(2);
            let cropped =
                wide && layout.mapping == BakedMapping::TopDown && crop(&mut layout, part, world, sun);
            candidates.push((index, layout, cropped));
        }
    }
    let mut charts = Vec::new();
    for mapping in [BakedMapping::TopDown, BakedMapping::SecondUvs] {
        let group: Vec<_> = candidates.extract_if(.., |(_, layout, _)| layout.mapping == mapping).collect();
        let mut coarsening = 1.0;
        let texels = |coarsening| -> u64 {
            let grids = group.iter().filter_map(|(_, layout, _)| grid(layout, wanted, coarsening));
            grids.map(|grid| u64::from(grid.size.element_product())).sum()
        };
        while texels(coarsening) > BUDGET {
            coarsening *= 1.05;
        }
        charts.extend(group.into_iter().filter_map(|(part, layout, cropped)| {
            Some(Chart { part, grid: grid(&layout, wanted, coarsening)?, layout, cropped })
        }));
    }
    charts
}

/// None if an image this coarse would be worse than none.
fn grid(layout: &Layout, wanted: f32, coarsening: f32) -> Option<Grid> {
    let padding = layout.margin().ceil();
    let most = (PAGE as f32 - 2.0 * padding - 3.0) / (layout.max - layout.min).max_element();
    let density_for = |texel: f32| ((layout.metres / texel).max(layout.least_density) / coarsening).min(most);
    let sharp = density_for(wanted.min(OCCLUSION));
    let live_sun = layout.cliffs || layout.metres / sharp > 1.5 * wanted;
    let density = if live_sun { density_for(OCCLUSION) } else { sharp };
    let texel = layout.metres / density;
    let corner = (layout.min * density).floor() - padding;
    let size =
        ((layout.max * density).ceil() + padding - corner).as_uvec2().clamp(UVec2::ONE, UVec2::splat(PAGE));
    (texel <= COARSEST && density >= layout.least_density / 2.0).then_some(Grid {
        size,
        density,
        corner,
        texel,
        live_sun,
    })
}

/// Shrinks a ground's layout to where anything can shade it, if that saves much. Says whether it did.
fn crop(layout: &mut Layout, ground: &Placed, world: &World, sun: Sun) -> bool {
    let level = ground.bounds.half().y < 1e-3;
    let mut shaded = Bounds::EMPTY;
    for part in world.parts.iter().filter(|part| part.piece().duties.blocks()) {
        let duties = part.piece().duties;
        let above = part.bounds.max.y - ground.bounds.min.y;
        let itself = std::ptr::eq(part, ground) && (level || !duties.casts);
        if itself || part.bounds.is_empty() || (above <= 0.0 && sun.toward.y > 0.0) {
            continue;
        }
        shaded = shaded.union(part.bounds);
        if duties.casts {
            let fall = sun.toward * (above.abs() / sun.toward.y.max(1e-4));
            shaded = shaded.union(Bounds::around(part.bounds.centre() - fall, part.bounds.half()));
        }
    }
    if shaded.is_empty() {
        shaded = Bounds::around(ground.bounds.centre(), Vec3A::ZERO);
    }
    let shaded = shaded.grown(REACH.max(sun.fringe()) + COARSEST);
    let (min, max) =
        (shaded.min.xz().clamp(layout.min, layout.max), shaded.max.xz().clamp(layout.min, layout.max));
    let saves = (max - min).element_product() < 0.7 * (layout.max - layout.min).element_product();
    if saves {
        (layout.min, layout.max) = (min, max);
    }
    saves
}

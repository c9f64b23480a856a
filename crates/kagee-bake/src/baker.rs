//! Runs a bake from start to end, and hands out its result.

use crate::atlas::Atlas;
use crate::chart::{self, Chart};
use crate::key::{Fingerprint, Key};
use crate::progress::Progress;
use crate::sky::Sky;
use crate::sun::Sun;
use crate::tone::Tone;
use crate::vertices::{self, Sampling};
use crate::world::{Placed, World};
use crate::{Error, Input, lightmap};
use glam::{UVec2, Vec2, Vec3Swizzles};
use kagee_data::{BakedLight, BakedMapping, BakedPart, Casts, Image};
use rayon::prelude::*;
use std::sync::Arc;

/// The light of a scene's still objects, with a record of the scene that it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake {
    pub(crate) key: Key,
    pub(crate) pages: Vec<Arc<Image>>,
    /// One for each object that takes part, in order.
    pub(crate) lights: Vec<BakedLight>,
}

impl Bake {
    /// The light for each of `input.objects`, or none if the bake is outdated. Objects that take no
    /// part, such as those that move, get none.
    pub fn lights(&self, input: &Input) -> Option<Vec<Option<BakedLight>>> {
        let members = input.members(&[Casts::Scenery]).ok()?;
        if members.len() != self.lights.len()
            || !Fingerprint::new(input.environment, &members).matches(&self.key)
        {
            return None;
        }
        let mut lights = vec![None; input.objects.len()];
        for (member, light) in members.iter().zip(&self.lights) {
            lights[member.index] = Some(light.clone());
        }
        Some(lights)
    }

    /// Whether baking `input` again would give this light. [`Bake::lights`] checks that too.
    pub fn fits(&self, input: &Input) -> bool {
        self.lights(input).is_some()
    }
}

/// What every part is baked with.
pub(crate) struct Baker<'a> {
    pub world: &'a World,
    pub sun: Sun,
    pub sky: Sky<'a>,
    pub tone: Tone,
    pub progress: Progress<'a>,
}

/// Bakes `input` on rayon's threads. The result does not depend on how many there are.
///
/// `progress` is called, from any of them but one at a time, with values that rise from 0 to 1.
pub fn bake(input: &Input, progress: &(dyn Fn(f32) + Sync)) -> Result<Bake, Error> {
    input.environment.check()?;
    input.objects.iter().flatten().try_for_each(|still| still.object.check())?;
    progress(0.0);
    let members = input.members(&[Casts::Scenery])?;
    let world = World::new(&members)?;
    let sun = Sun::new(input.environment);
    let charts = chart::plan(&world, sun);
    let by_vertex = without_charts(&world, &charts);
    let sampling = Sampling::new(&by_vertex);
    let work =
        charts.iter().map(lightmap::work).chain(by_vertex.iter().map(|part| sampling.work(part))).sum();
    let baker = Baker {
        world: &world,
        sun,
        sky: Sky::new(&world, sun.toward),
        tone: Tone::new(input.environment.shadows.color),
        progress: Progress::new(work, progress),
    };
    let texels: Vec<_> = charts.par_iter().map(|chart| lightmap::bake(&baker, chart)).collect();
    let colors: Vec<_> = by_vertex.par_iter().map(|part| vertices::bake(&baker, &sampling, part)).collect();

    let atlas = Atlas::pack(&charts);
    let pages = draw_pages(&atlas, &charts, &texels)?;
    let mut lights = vec![BakedLight::default(); members.len()];
    let mut add = |part: &Placed, light| {
        lights[part.member].parts.push((part.piece().node, part.piece().primitive, light));
    };
    for (chart, &(page, at)) in charts.iter().zip(&atlas.places) {
        let part = &world.parts[chart.part];
        add(part, image_light(part, chart, &pages[page], at));
    }
    for (part, colors) in by_vertex.into_iter().zip(colors) {
        if let Some(colors) = colors {
            add(part, BakedPart::Vertices(colors.into()));
        }
    }
    progress(1.0);
    Ok(Bake { key: Fingerprint::new(input.environment, &members).into_key(), pages, lights })
}

/// The receivers that keep their light in their vertices.
fn without_charts<'a>(world: &'a World, charts: &[Chart]) -> Vec<&'a Placed> {
    let mut wanted: Vec<_> = world.parts.iter().map(|part| part.piece().duties.receives).collect();
    charts.iter().for_each(|chart| wanted[chart.part] = false);
    world.parts.iter().zip(wanted).filter_map(|(part, wanted)| wanted.then_some(part)).collect()
}

fn draw_pages(atlas: &Atlas, charts: &[Chart], texels: &[Vec<[u8; 3]>]) -> Result<Vec<Arc<Image>>, Error> {
    let mut pages: Vec<_> =
        atlas.pages.iter().map(|size| vec![[255; 4]; size.element_product() as usize]).collect();
    for ((chart, texels), &(page, at)) in charts.iter().zip(texels).zip(&atlas.places) {
        let rows = pages[page].chunks_mut(atlas.pages[page].x as usize).skip(at.y as usize);
        for (row, texels) in rows.zip(texels.chunks(chart.grid.size.x as usize)) {
            row[at.x as usize..]
                .iter_mut()
                .zip(texels)
                .for_each(|(out, texel)| out[..3].copy_from_slice(texel));
        }
    }
    let image =
        |(page, size): (Vec<_>, &UVec2)| Ok(Image::new(size.x, size.y, page.into_flattened())?.into());
    pages.into_iter().zip(&atlas.pages).map(image).collect()
}

fn image_light(part: &Placed, chart: &Chart, page: &Arc<Image>, at: UVec2) -> BakedPart {
    let (grid, mapping) = (chart.grid, chart.layout.mapping);
    let size = UVec2::new(page.width(), page.height()).as_vec2();
    let origin = if mapping == BakedMapping::TopDown { part.origin.xz() } else { Vec2::ZERO };
    BakedPart::Image {
        atlas: page.clone(),
        mapping,
        scale: grid.density / size,
        offset: (origin * grid.density - grid.corner + at.as_vec2()) / size,
        live_sun: grid.live_sun,
    }
}

//! `sprite` and `map`: loading them, and the space that they take up.

use crate::Problem;
use crate::cache::Recorded;
use crate::cast::{Cast, Entry};
use crate::file::ObjectTable;
use crate::library::Wanted;
use crate::look::Look;
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use kagee_assets::{read_map, read_sprite};
use kagee_data::{Billboard, Bounds, Error, Material, Model, Object, SettingsKey, Sprite};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Whether a model is a sprite or a map.
pub(crate) fn is_card(model: &Model) -> bool {
    model.sprite.is_some() || model.map.is_some()
}

/// The model of each object that is a sprite or a map, and what went wrong. A sprite with no
/// `pixels_per_unit` is given the first map's.
pub(crate) fn load(
    source: &Recorded,
    scene: &str,
    objects: &mut [ObjectTable],
    problems: &mut Vec<Problem>,
) -> Vec<Option<Arc<Model>>> {
    let (mut sprites, mut maps) = (Wanted::default(), Wanted::default());
    let files: Vec<_> = (objects.iter())
        .map(|object| {
            let sprite = object.placement.sprite.as_ref().map(|path| sprites.add(scene, path, object.table));
            (sprite, object.placement.map.as_ref().map(|path| maps.add(scene, path, object.table)))
        })
        .collect();
    let (sprites, maps) = rayon::join(
        || sprites.load(source, read_sprite),
        || maps.load(source, |source, path| Ok(read_map(source, path)?.into_model())),
    );
    problems.extend(sprites.iter().filter_map(|sprite| sprite.as_ref().err()).cloned());
    problems.extend(maps.iter().filter_map(|map| map.as_ref().err()).cloned());

    let map = |index: Option<usize>| maps[index?].as_ref().ok();
    let scale = (objects.iter().zip(&files))
        .find_map(|(object, file)| Some(pixels_per_unit(map(file.1)?, &object.object)));
    let mut made = HashMap::new();
    let model = |(object, (sprite, of_map)): (&mut ObjectTable, (Option<usize>, Option<usize>))| {
        let Some(index) = sprite else { return map(of_map).cloned() };
        let (sprite, sheet) = (sprites[index].as_ref().ok()?, object.placement.sheet.as_deref());
        object.object.pixels_per_unit = object.object.pixels_per_unit.or(scale);
        let model = made.entry((index, SettingsKey(sheet.cloned()))).or_insert_with(|| {
            let cut = sheet.map_or_else(|| Ok(Sprite::clone(sprite)), |sheet| sheet.cut_sprite(sprite));
            let model = cut.and_then(Sprite::into_model).map(Arc::new);
            model.map_err(|error| problems.push(blame(object, &error))).ok()
        });
        let sprite = model.as_ref()?.sprite.as_ref()?;
        if let Some(name) = object.frame_name {
            let frame = sprite.find_frame(name).map_err(|error| problems.push(object.table.blame(&error)));
            object.object.frame = frame.ok();
        }
        let frames = sprite.frames.len();
        if object.object.frame.is_some_and(|frame| frame as usize >= frames) {
            let problem = Problem::new(format!("this sprite's frames run from 0 to {}", frames - 1));
            problems.push(problem.at(object.table.span("frame")).help("`sheet` cuts an image into frames"));
        }
        model.clone()
    };
    objects.iter_mut().zip(files).map(model).collect()
}

fn blame(object: &ObjectTable, error: &Error) -> Problem {
    match error {
        Error::Model(_) => Problem::new(error).at(object.table.span("sheet")),
        _ => object.table.blame(error),
    }
}

fn pixels_per_unit(model: &Model, keys: &Object) -> f32 {
    let own = model.map.as_ref().map_or(Sprite::PIXELS_PER_UNIT, |map| {
        map.keys.as_ref().and_then(|keys| keys.pixels_per_unit).unwrap_or(map.tile_width())
    });
    keys.pixels_per_unit.unwrap_or(own)
}

/// The box around a map, or around every frame of a sprite with its clear border.
pub(crate) fn bounds(model: &Model, keys: &Object) -> Bounds {
    let frames = model.sprite.iter().flat_map(|sprite| &sprite.frames);
    let of_frames = frames.flat_map(|frame| {
        let pivot = frame.get_pivot(keys.pivot);
        [-pivot, 1.0 - pivot].map(|corner| corner * frame.whole.as_vec2())
    });
    let of_map = model.map.iter().flat_map(|map| map.bounds()).map(|corner| corner.with_y(-corner.y));
    let flat =
        Bounds::of(of_frames.chain(of_map).map(|corner| (corner / pixels_per_unit(model, keys)).extend(0.0)));
    if keys.billboard.unwrap_or_default() == Billboard::None {
        return flat;
    }
    let reach = flat.max.x.max(-flat.min.x);
    Bounds { min: Vec3A::new(-reach, flat.min.y, -reach), max: Vec3A::new(reach, flat.max.y, reach) }
}

/// `bounds` with one object's flips and lift. If it `turns_round` on its path, it may face either way.
pub(crate) fn posed(bounds: Bounds, object: &Object, turns_round: bool) -> Bounds {
    let sign = |flip: Option<bool>| if flip == Some(true) { -1.0 } else { 1.0 };
    let own = Vec3::new(sign(object.flip_x), sign(object.flip_y), 1.0);
    let mirrors = [own, if turns_round { own.with_x(-own.x) } else { own }];
    let lift = Vec3::Y * object.lift.unwrap_or(0.0);
    Bounds::of(
        mirrors.into_iter().flat_map(|by| [bounds.min, bounds.max].map(|at| Vec3::from(at) * by + lift)),
    )
}

impl Cast {
    /// Makes entries of the tile objects that are actors, in each map that stays where it is.
    pub fn release_actors(&mut self, materials: &BTreeMap<String, Material>) {
        let mut emptied = HashMap::new();
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            let model = self.looks[entry.look].model.clone();
            let stays = entry.route.is_none() && entry.mount.is_none() && entry.instances.len() == 1;
            let Some(map) = model.map.as_deref().filter(|_| stays && entry.is_visible()) else { continue };
            let (rest, actors) = emptied.entry(entry.look).or_insert_with(|| {
                let mut rest = map.clone();
                let actors = rest.take_actors();
                let keys = entry.object.clone();
                self.looks.push(Look::new(Arc::new(rest.into_model()), &keys, materials).0);
                (self.looks.len() - 1, actors)
            });
            if actors.is_empty() {
                continue;
            }
            let scale = Vec3::splat(map.tile_width() / pixels_per_unit(&model, &entry.object));
            let (place, layer) =
                (entry.instances[0].transform * Affine3A::from_scale(scale), entry.object.layer);
            self.entries[index].look = *rest;
            let mut models = HashMap::new();
            for actor in actors.iter().filter(|actor| (place * actor.transform).is_finite()) {
                let model = models
                    .entry(actor.tile)
                    .or_insert_with(|| actor.sprite.clone().into_model().map(Arc::new));
                let Ok(model) = model else { continue };
                let layer = layer.unwrap_or(0).saturating_add(actor.object.layer.unwrap_or(0));
                let mut entry = Entry::new(self.looks.len(), actor.object.clone().layer(layer));
                entry.name = Some(actor.name.clone()).filter(|name| !name.is_empty());
                entry.instances[0].transform = place * actor.transform;
                self.looks.push(Look::new(model.clone(), &entry.object, materials).0);
                self.push(entry);
            }
        }
    }

    /// Whether it is all sprites and maps that face +Z.
    pub fn is_all_cards(&self) -> bool {
        let faces_front = |object: &Object| {
            let upright = object.rotation.is_none_or(|rotation| rotation.truncate() == Vec2::ZERO);
            upright && object.billboard.unwrap_or_default() == Billboard::None
        };
        !self.entries.is_empty()
            && self
                .entries
                .iter()
                .all(|entry| is_card(&self.looks[entry.look].model) && faces_front(&entry.object))
    }

    /// The texels in a metre of its first map, or else of its first sprite.
    pub fn pixels_per_unit(&self) -> f32 {
        let cards = self.entries.iter().map(|entry| (&self.looks[entry.look].model, &entry.object));
        let first = cards.filter(|card| is_card(card.0)).min_by_key(|card| card.0.map.is_none());
        first.map_or(Sprite::PIXELS_PER_UNIT, |(model, keys)| pixels_per_unit(model, keys))
    }
}

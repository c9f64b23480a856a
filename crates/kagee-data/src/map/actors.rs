//! Tile objects that ask for more than a tile can do, such as a silhouette, and so leave the map as sprites.

use super::chunks::bottom;
use super::{Content, Figure, MapObject, TileMap};
use crate::{Color, Frame, Object, Sprite};
use glam::{Affine3A, Mat2, Mat3, Vec2};
use std::sync::Arc;

/// The duration of a frame that holds forever. A clip must have a finite length.
const MAX_FRAME_SECONDS: f64 = 1e9;

/// A tile object that has left its map.
#[derive(Clone, Debug)]
pub struct MapActor {
    /// Its name in the map, or nothing.
    pub name: String,
    /// The index of its tile. Actors with the same one can share a model.
    pub tile: u32,
    /// Its tile's picture, or the frames of its animation.
    pub sprite: Sprite,
    /// Its keys, with those of its tile, its tileset and its layer.
    pub object: Object,
    /// Where it stands in the map's model, at one tile to a metre.
    pub transform: Affine3A,
}

impl TileMap {
    /// Hides the tile objects that have a `silhouette`, a `reveal` or a `painted_shadow`, and returns
    /// them to be spawned as sprites. They are actors unless they have another `role`.
    pub fn take_actors(&mut self) -> Vec<MapActor> {
        let mut actors = Vec::new();
        for index in 0..self.layers.len() {
            let objects = self.layers[index].objects().iter();
            let taken: Vec<_> = objects
                .enumerate()
                .filter_map(|(at, object)| Some((at, self.actor(index, object)?)))
                .collect();
            if taken.is_empty() {
                continue;
            }
            if let Content::Objects(objects) = &mut self.layers[index].content {
                taken.iter().for_each(|&(at, _)| Arc::make_mut(objects)[at].visible = false);
            }
            self.plans[index].squares = Arc::new(super::Squares::new(self, &self.layers[index]));
            self.change_all();
            actors.extend(taken.into_iter().map(|(_, actor)| actor));
        }
        actors
    }

    fn actor(&self, layer: usize, from: &MapObject) -> Option<MapActor> {
        let (layer, Figure::Tile { tile, .. }) = (&self.layers[layer], &from.figure) else { return None };
        let (own, facts) =
            (&self.tiles()[tile.index() as usize], &self.catalogue.facts[tile.index() as usize]);
        let sources = [&from.keys, &own.keys, &self.tilesets()[facts.tileset].keys, &layer.keys];
        let sources = || sources.into_iter().flatten();
        let acts = sources()
            .any(|keys| keys.silhouette.is_some() || keys.reveal.is_some() || keys.painted_shadow.is_some());
        if !(acts && from.visible && layer.visible) {
            return None;
        }
        let keys = sources().fold(Object::default(), |keys, under| keys.over(under)).over(&Object::actor());
        let tint = sources()
            .fold(layer.tint * Color::WHITE.with_alpha(from.opacity), |tint, keys| tint * keys.tint());

        let placed = self.catalogue.of_object(&self.grid, from)?;
        let map_from_picture = placed.map_from_picture();
        let upward = |point: Vec2| point.with_y(1.0 - point.y);
        let pivot = keys
            .pivot
            .unwrap_or_else(|| upward(map_from_picture.inverse().transform_point2(bottom(&placed))));
        let flip = Mat2::from_diagonal(Vec2::new(1.0, -1.0));
        let axes =
            flip * map_from_picture.matrix2 * flip * Mat2::from_diagonal(own.frame.size.as_vec2().recip());
        let position = flip * map_from_picture.transform_point2(upward(pivot)) / self.tile_width();

        let starts = [0.0].into_iter().chain(facts.timeline.iter().map(|&(_, end)| end));
        let timed = |(&(frame, end), start): (&(u32, f64), f64)| Frame {
            duration: (end - start).min(MAX_FRAME_SECONDS) as f32,
            ..self.frames()[frame as usize].clone()
        };
        let mut frames: Vec<_> = facts.timeline.iter().zip(starts).map(timed).collect();
        frames.extend(frames.is_empty().then(|| own.frame.clone()));
        let animation = (frames.len() > 1).then(|| Sprite::EVERY_FRAME.into());
        pivot.is_finite().then(|| MapActor {
            name: from.name.clone(),
            tile: tile.index(),
            sprite: Sprite { frames, ..Sprite::default() },
            object: Object { animation, opacity: None, ..keys }
                .color(tint)
                .pivot(pivot)
                .pixels_per_unit(self.tile_width()),
            transform: Affine3A::from_mat3_translation(Mat3::from_mat2(axes), position.extend(0.0)),
        })
    }
}

//! Builds the models of sprites, and shares each between the sprites that have the same frames.

use super::layout::{FrameSource, SpriteLayout, SpriteSettings, clamp_to_texels};
use crate::sync::convert::{ConvertedAssets, get_changed_asset};
use bevy::asset::UntypedAssetId;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::sprite::Anchor;
use kagee::{Filter, Frame, Model};
use std::sync::Arc;

/// About this many unused models are cached, for a `rect` that steps through an animation.
const MAX_UNUSED_MODELS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SpriteModelKey {
    image: AssetId<Image>,
    frame_source: FrameSource,
    alpha_threshold: Option<u16>,
}

#[derive(Default)]
pub(super) struct CacheState {
    /// `None` where the frames are invalid.
    models: HashMap<SpriteModelKey, Option<Arc<Model>>>,
    /// Unused models are removed when the length exceeds this by [`MAX_UNUSED_MODELS`].
    prune_threshold: usize,
    /// The images and layouts that sprites have requested. Changes of others, such as font atlases, are ignored.
    requested_assets: HashSet<UntypedAssetId>,
}

#[derive(SystemParam)]
pub(super) struct SpriteModelCache<'w, 's> {
    converted: ResMut<'w, ConvertedAssets>,
    images: Res<'w, Assets<Image>>,
    layouts: Res<'w, Assets<TextureAtlasLayout>>,
    image_events: MessageReader<'w, 's, AssetEvent<Image>>,
    layout_events: MessageReader<'w, 's, AssetEvent<TextureAtlasLayout>>,
    state: Local<'s, CacheState>,
}

/// Yields the atlas layout and the image of `sprite`.
pub(super) fn iter_sprite_assets(sprite: &Sprite) -> impl Iterator<Item = UntypedAssetId> {
    sprite.texture_atlas.iter().map(|atlas| atlas.layout.id().untyped()).chain([sprite.image.id().untyped()])
}

impl SpriteModelCache<'_, '_> {
    /// Evicts outdated and unused models. Returns the requested assets that were added, modified or removed.
    pub fn evict_models(&mut self) -> HashSet<UntypedAssetId> {
        let CacheState { models, prune_threshold, requested_assets } = &mut *self.state;
        let images = self.image_events.read().filter_map(get_changed_asset).map(AssetId::untyped);
        let layouts = self.layout_events.read().filter_map(get_changed_asset).map(AssetId::untyped);
        let changed: HashSet<_> = images.chain(layouts).filter(|id| requested_assets.remove(id)).collect();
        if !changed.is_empty() {
            models.retain(|key, _| {
                !changed.contains(&key.image.untyped())
                    && !matches!(key.frame_source, FrameSource::Atlas(layout) if changed.contains(&layout.untyped()))
            });
        }
        if models.len() > *prune_threshold + MAX_UNUSED_MODELS {
            models.retain(|_, model| model.as_ref().is_some_and(|model| Arc::strong_count(model) > 1));
            *prune_threshold = models.len() * 2;
        }
        changed
    }

    /// Returns `None` while the image of `sprite` loads, or if only Bevy can draw it.
    pub fn get_or_build_model(
        &mut self,
        sprite: &Sprite,
        anchor: Anchor,
    ) -> Option<(&Arc<Model>, SpriteSettings)> {
        self.state.requested_assets.extend(iter_sprite_assets(sprite));
        let image = self.converted.get_or_convert_image(sprite.image.id(), &self.images).into_ready()?;
        let image_size = UVec2::new(image.width(), image.height());
        let atlas_layout = sprite.texture_atlas.as_ref().and_then(|atlas| self.layouts.get(&atlas.layout));
        let layout = SpriteLayout::new(sprite, anchor, image_size, atlas_layout);
        let SpriteLayout { frame_source, alpha_threshold, .. } = layout;
        let key = SpriteModelKey { image: sprite.image.id(), frame_source, alpha_threshold };
        let model = self
            .state
            .models
            .entry(key)
            .or_insert_with(|| build_model(key, &image, atlas_layout))
            .as_ref()?;
        // A solid colour is one texel, whose edges a linear filter would blur across the whole sprite.
        let filter = match image_size {
            UVec2::ONE => Filter::Nearest,
            _ => self.converted.get_sampler(sprite.image.id(), &self.images).magnify,
        };
        Some((model, layout.compute_settings(sprite, anchor, model.sprite.as_ref()?, filter)))
    }
}

fn build_model(
    key: SpriteModelKey,
    image: &Arc<kagee::Image>,
    atlas_layout: Option<&TextureAtlasLayout>,
) -> Option<Arc<Model>> {
    let image_size = UVec2::new(image.width(), image.height());
    let create_frame = |rect: URect| Frame::new(image.clone(), rect.min, rect.size());
    let mut frames = match key.frame_source {
        FrameSource::Atlas(_) => atlas_layout?
            .textures
            .iter()
            .map(|cell| create_frame(clamp_to_texels(cell.as_rect(), image_size)))
            .collect(),
        FrameSource::Region(rect) => vec![create_frame(rect)],
        FrameSource::Sliced(rect, mapping) => vec![Frame::whole(mapping.resample_image(image, rect).into())],
    };
    if let Some(threshold) = key.alpha_threshold {
        frames.iter_mut().for_each(|frame| apply_alpha_threshold(frame, threshold));
    }
    kagee::Sprite { frames, ..default() }.into_model().ok().map(Arc::new)
}

/// Gives `frame` its own image, in which alpha is 255 where it was at least `threshold`, and 0 elsewhere.
fn apply_alpha_threshold(frame: &mut Frame, threshold: u16) {
    let image = kagee::Image::from_fn(frame.size.x, frame.size.y, |x, y| {
        let [red, green, blue, alpha] = frame.image.pixel(frame.corner.x + x, frame.corner.y + y);
        [red, green, blue, if u16::from(alpha) >= threshold { 255 } else { 0 }]
    });
    *frame = Frame::whole(image.into());
}

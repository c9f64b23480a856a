//! Disables techniques, wherever their settings come from: a scene, glTF extras or a model's own materials.
//! The settings are removed on input, so no pass or shader depends on this filter.

use kagee_data::{Casts, Environment, HeadPart, Material, Part};
use std::sync::Arc;

bitflags::bitflags! {
    /// Techniques that [`crate::Renderer::restart`] can leave out.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Techniques: u32 {
        /// Outlines.
        const OUTLINES = 1;
        /// Rim light.
        const RIMS = 1 << 1;
        /// Hard-edged highlights.
        const HIGHLIGHTS = 1 << 2;
        /// Glints on snow.
        const SPARKLE = 1 << 3;
        /// Brows through hair, and a face's own shading.
        const FACES = 1 << 4;
        /// The low, high and scenery layers of shadow.
        const CAST_SHADOWS = 1 << 5;
        /// Painted shadows.
        const PAINTED_SHADOWS = 1 << 6;
        /// The shadows of clouds.
        const CLOUDS = 1 << 7;
        /// Baked light and lightmaps.
        const BAKED_LIGHT = 1 << 8;
        /// Lamps.
        const LAMPS = 1 << 9;
        /// Silhouettes.
        const SILHOUETTES = 1 << 10;
        /// Holes and fades in occluders.
        const REVEAL = 1 << 11;
        /// Mirrors, water and ice.
        const MIRRORS = 1 << 12;
        /// Sway.
        const SWAY = 1 << 13;
        /// Dents.
        const DENTS = 1 << 14;
        /// Particles and weather.
        const PARTICLES = 1 << 15;
        /// Fog.
        const FOG = 1 << 16;
        /// Mist.
        const MIST = 1 << 17;
        /// A 2D scene's night.
        const NIGHT = 1 << 18;
        /// Bloom.
        const BLOOM = 1 << 19;
        /// Tilt-shift.
        const TILT_SHIFT = 1 << 20;
        /// The vignette.
        const VIGNETTE = 1 << 21;
        /// Colour grading.
        const GRADE = 1 << 22;
    }
}

#[derive(Default)]
pub(crate) struct TechniqueFilter {
    disabled: Techniques,
    pub requested: Techniques,
}

impl TechniqueFilter {
    pub fn new(disabled: Techniques) -> Self {
        Self { disabled, requested: Techniques::empty() }
    }

    /// Records that `technique` is requested if `is_used`, and returns whether it must then be removed.
    pub fn should_remove(&mut self, technique: Techniques, is_used: bool) -> bool {
        if is_used {
            self.requested |= technique;
        }
        is_used && self.disabled.contains(technique)
    }

    pub fn filter_setting<T>(&mut self, technique: Techniques, setting: &mut Option<T>) {
        setting.take_if(|_| self.should_remove(technique, true));
    }

    pub fn filter_environment(&mut self, Environment { shadows, atmosphere, lamps, .. }: &mut Environment) {
        self.filter_setting(Techniques::CLOUDS, &mut shadows.clouds);
        self.filter_setting(Techniques::FOG, &mut atmosphere.fog);
        self.filter_setting(Techniques::MIST, &mut atmosphere.mist);
        self.filter_setting(Techniques::NIGHT, &mut atmosphere.night);
        self.filter_setting(Techniques::BLOOM, &mut atmosphere.bloom);
        self.filter_setting(Techniques::TILT_SHIFT, &mut atmosphere.tilt_shift);
        self.filter_setting(Techniques::VIGNETTE, &mut atmosphere.vignette);
        self.filter_setting(Techniques::GRADE, &mut atmosphere.grade);
        lamps.retain(|_| !self.should_remove(Techniques::LAMPS, true));
    }

    pub fn filter_part(&mut self, Part { material, casts, head, keys, .. }: &mut Part) {
        let mut filter_material =
            |technique, has_setting: fn(&Material) -> bool, remove: fn(&mut Material)| {
                if self.should_remove(technique, has_setting(material)) {
                    remove(Arc::make_mut(material));
                }
            };
        filter_material(
            Techniques::OUTLINES,
            |material| material.outline.is_some(),
            |material| material.outline = None,
        );
        filter_material(Techniques::RIMS, |material| material.rim.is_some(), |material| material.rim = None);
        filter_material(
            Techniques::HIGHLIGHTS,
            |material| material.highlight.is_some(),
            |material| material.highlight = None,
        );
        filter_material(
            Techniques::SPARKLE,
            |material| material.sparkle.is_some(),
            |material| material.sparkle = None,
        );
        if self.should_remove(Techniques::CAST_SHADOWS, *casts != Casts::None) {
            *casts = Casts::None;
        }
        // A part that a mask has split stays split, because its copies would otherwise overlap.
        if self.should_remove(Techniques::FACES, *head != HeadPart::default()) && !head.masked {
            *head = HeadPart::default();
        }
        self.filter_setting(Techniques::PAINTED_SHADOWS, &mut keys.painted_shadow);
        self.filter_setting(Techniques::BAKED_LIGHT, &mut keys.lightmap);
        self.filter_setting(Techniques::SILHOUETTES, &mut keys.silhouette);
        self.filter_setting(Techniques::MIRRORS, &mut keys.mirror);
        self.filter_setting(Techniques::SWAY, &mut keys.sway);
        self.filter_setting(Techniques::DENTS, &mut keys.dents);
    }
}

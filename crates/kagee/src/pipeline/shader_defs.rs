//! Shader defs: the flags that `#if` tests in WGSL. A pipeline pays only for those that are set.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

const WORD_COUNT: usize = 4;

/// A set of shader defs. The core's are associated constants; `Registry` numbers those of techniques.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShaderDefs([u64; WORD_COUNT]);

impl ShaderDefs {
    pub(super) const CAPACITY: usize = WORD_COUNT * 64;

    pub const fn empty() -> Self {
        Self([0; WORD_COUNT])
    }

    pub(super) const fn from_index(index: usize) -> Self {
        let mut words = [0; WORD_COUNT];
        words[index / 64] = 1 << (index % 64);
        Self(words)
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    #[inline]
    fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    #[inline]
    fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// These defs if `condition` is true, and otherwise the empty set.
    #[inline]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

macro_rules! impl_set_operators {
    ($($operator:ident::$method:ident, $assign_operator:ident::$assign_method:ident => $operation:ident;)*) => {$(
        impl $operator for ShaderDefs {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.$operation(other)
            }
        }

        impl $assign_operator for ShaderDefs {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$operation(other);
            }
        }
    )*};
}

impl_set_operators! {
    BitOr::bitor, BitOrAssign::bitor_assign => union;
    BitAnd::bitand, BitAndAssign::bitand_assign => intersection;
    Sub::sub, SubAssign::sub_assign => difference;
}

impl FromIterator<Self> for ShaderDefs {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::empty(), Self::union)
    }
}

impl Extend<Self> for ShaderDefs {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, sets: I) {
        *self |= Self::from_iter(sets);
    }
}

/// Lists core defs by name, and those of techniques by index.
impl fmt::Debug for ShaderDefs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut set = f.debug_set();
        for index in (0..Self::CAPACITY).filter(|&index| self.contains(Self::from_index(index))) {
            match CORE_DEFS.get(index) {
                Some((name, _)) => set.entry(&format_args!("{name}")),
                None => set.entry(&index),
            };
        }
        set.finish()
    }
}

bitflags::bitflags! {
    /// What the core must know about a def. In WGSL, `#if TRAIT` is true if any def with that trait is set.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct DefTraits: u16 {
        /// It moves vertices in every pass.
        const GEOMETRY = 1 << 0;
        /// It moves vertices or discards fragments, only in the camera's own draws.
        const CAMERA_GEOMETRY = 1 << 1;
        /// Fragments read the world position.
        const NEEDS_POSITION = 1 << 2;
        const NEEDS_UVS = 1 << 3;
        const NEEDS_VERTEX_INDEX = 1 << 4;
        /// The colour varies between vertices, so it is interpolated.
        const VERTEX_COLOR = 1 << 5;
        /// The surface receives a shadow layer or cloud shadows.
        const SHADOWS = 1 << 6;
        /// It also applies to unlit outlines.
        const ON_OUTLINES = 1 << 7;
        /// 2D batches that differ only in such defs share draws, with the union of their defs.
        const MERGES_2D = 1 << 8;
        /// It needs every vertex, so it disables LOD.
        const EXACT_VERTICES = 1 << 9;
        /// Each instance fades according to its payload.
        const FADE = 1 << 10;
    }
}

/// Defines a struct with one [`ShaderDefs`] field for each def of a technique, and its `register` function.
macro_rules! shader_defs {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field:ident: $def_name:literal [$($def_trait:ident),* $(,)?]),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        $visibility struct $name {
            $($(#[$field_attribute])* pub $field: $crate::pipeline::ShaderDefs,)*
        }

        impl $name {
            pub fn register(registry: &mut $crate::pipeline::Registry) -> Self {
                use $crate::pipeline::DefTraits;
                Self { $($field: registry.add_def($def_name, DefTraits::empty()$(| DefTraits::$def_trait)*),)* }
            }
        }
    };
}

pub(crate) use shader_defs;

macro_rules! core_defs {
    (
        defs { $($(#[$attribute:meta])* $name:ident $([$($def_trait:ident),*])?,)* }
        unions { $($(#[$union_attribute:meta])* $union:ident = $($member:ident)|*;)* }
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum CoreDefIndex { $($name),* }

        // Some are used only in WGSL, by name.
        #[allow(dead_code)]
        impl ShaderDefs {
            $($(#[$attribute])* pub const $name: Self = Self::from_index(CoreDefIndex::$name as usize);)*
            $($(#[$union_attribute])* pub const $union: Self = Self::empty()$(.union(Self::$member))*;)*
        }

        /// In index order.
        pub(super) const CORE_DEFS: &[(&str, DefTraits)] =
            &[$((stringify!($name), DefTraits::empty()$($(.union(DefTraits::$def_trait))*)?)),*];
        pub(super) const CORE_UNIONS: &[(&str, ShaderDefs)] = &[$((stringify!($union), ShaderDefs::$union)),*];
    };
}

core_defs! {
    defs {
        // Mesh attributes.
        NORMALS,
        UVS,
        COLORS [VERTEX_COLOR],
        SKIN,
        MORPH [NEEDS_VERTEX_INDEX],
        /// Each triangle has one normal, so the ramp is sampled for each vertex.
        FACETED,

        // Materials.
        TOON,
        TEXTURE,
        EMISSION_TEXTURE,
        CUTOUT,
        /// Texture and vertex alpha is opacity.
        SOFT_ALPHA,
        /// The draw keeps only the fragments of a blended surface that are fully opaque.
        OPAQUE_TEXELS_ONLY,
        /// The albedo texture is sampled only at mip level 0.
        NO_ALBEDO_MIPMAPS,
        /// A cutout's output alpha selects MSAA samples.
        ALPHA_TO_COVERAGE,
        ADD,
        MULTIPLY,
        TWO_SIDED,
        RAMP_TABLE,
        RIM [NEEDS_POSITION],
        HIGHLIGHT [NEEDS_POSITION],
        /// Blue light is shifted towards red.
        SKIN_TINT,
        NO_EMISSION,
        SPARKLE [NEEDS_POSITION],
        DEPTH_WRITE,
        /// A blended part of an object that fades with a depth prepass writes depth where it is opaque enough.
        DEPTH_ALPHA_TEST,
        /// Such a part writes no depth.
        NO_DEPTH_PREPASS,

        // MToon.
        /// The material has MToon's uniform, whatever its shading.
        MTOON_MATERIAL,
        /// MToon's lighting replaces the ramp.
        MTOON,
        /// The shade colour is multiplied by the albedo texture.
        SHADE_PAINTED,
        SHADE_TEXTURE,
        SHIFT_TEXTURE,
        NORMAL_TEXTURE [NEEDS_POSITION],
        MATCAP [NEEDS_POSITION],
        MTOON_RIM [NEEDS_POSITION],
        RIM_TEXTURE,
        OUTLINE_TEXTURE,
        MOVING_UVS,
        MOTION_TEXTURE,
        LIT_OUTLINE,
        /// MToon's outline: it is extruded along the normals, and fills the holes of an open mesh.
        OUTLINE_BY_NORMALS,
        /// A lit outline samples the albedo texture at its vertices.
        OUTLINE_PAINT,
        /// Expressions override the UV transform or the colours for each instance.
        OVERRIDE_UVS,
        OVERRIDE_COLORS,

        // The hooks of a custom shader.
        VERTEX_HOOK [VERTEX_COLOR],
        SURFACE_HOOK [NEEDS_POSITION],
        LIGHTING_HOOK [NEEDS_POSITION],

        // Sprites.
        SPRITE,
        BILLBOARD,
        BILLBOARD_TILT,
        SPRITE_OUTLINE,
        WIDE_OUTLINE,
        /// The camera is a pixel camera.
        PIXEL_GRID,

        // Lighting.
        /// The sun is not white, or there is ambient light.
        TINTED_LIGHT,
        /// A technique supplies baked lighting.
        BAKED_LIGHTING,
        /// A technique replaces the mesh's normal.
        NORMAL_OVERRIDE,
        /// The ground is the XY plane.
        SCENE_2D,

        // The draw and its target.
        OUTLINE,
        /// Colour writes are disabled.
        NO_COLOR,
        TRANSLUCENT,
        /// Only fragments that are opaque enough to occlude or be occluded are drawn.
        COVERAGE_ONLY,
        SHADOW_PASS,
        /// The draw is in a reflection view.
        REFLECTED [NEEDS_POSITION],
        /// The shader encodes its output as sRGB.
        ENCODE_SRGB,
        /// The shader computes in sRGB throughout.
        SRGB_WORKING_SPACE,
        /// The source texture of a full-screen pass stores sRGB.
        SOURCE_SRGB,
    }
    unions {
        ALPHA = CUTOUT | SOFT_ALPHA;
        FRAGMENT_HOOKS = SURFACE_HOOK | LIGHTING_HOOK;
        HOOKS = VERTEX_HOOK | FRAGMENT_HOOKS;
        /// The mesh attributes that hooks can read.
        HOOK_INPUTS = NORMALS | UVS | COLORS;
        /// The material reads UVs.
        TEXTURED = TEXTURE | EMISSION_TEXTURE | SHADE_TEXTURE | SHIFT_TEXTURE | NORMAL_TEXTURE | RIM_TEXTURE
            | OUTLINE_TEXTURE | HOOKS;
        /// Vertices have UVs.
        MAPPED = UVS | SPRITE | VERTEX_HOOK;
    }
}

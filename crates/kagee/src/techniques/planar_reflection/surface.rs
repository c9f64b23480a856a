//! A reflector's settings and faces on the GPU.

use super::basin::BasinSearch;
use super::faces::{MAX_FACES, PlanarFace, ReflectiveFaces};
use super::pattern::PATTERN;
use crate::Error;
use crate::gpu::{GpuContext, NamedBinding, TextureEncoding, name_binding, uniform_struct};
use crate::mesh::GpuMesh;
use crate::pipeline::{ShaderDefs, shader_defs};
use crate::scene::Resources;
use glam::{Vec2, Vec3, Vec4};
use kagee_data::{ImageRef, Mirror};

shader_defs! {
    pub(super) struct ReflectionDefs {
        reflector: "REFLECTOR" [NEEDS_POSITION],
        pattern: "REFLECTOR_PATTERN" [],
        scroll: "REFLECTOR_SCROLL" [],
        normal_map: "REFLECTOR_NORMAL_MAP" [],
        blur: "REFLECTOR_BLUR" [],
        mask: "REFLECTOR_MASK" [],
        foam: "REFLECTOR_FOAM" [],
        // Only some faces of the mesh reflect. A simplified mesh would move triangles out of their planes.
        partial: "REFLECTOR_PARTIAL" [EXACT_VERTICES],
        // Those faces get the reflector's colour, if the instance is white.
        face_color: "REFLECTOR_FACE_COLOR" [],
        // Planar ground in a reflection view.
        reflected_ground: "REFLECTED_GROUND" [],
        multiple_views: "MULTIPLE_REFLECTIONS" []
    }
}

uniform_struct! {
    /// `reflector` in `surface.wgsl`. See `Mirror` for the fields.
    pub(super) struct ReflectorUniform {
        /// In tiles a second.
        pub scroll: Vec2,
        pub tiles_per_metre: f32,
        pub strength: f32,
        pub distortion: f32,
        pub blur: f32,
        pub fresnel: f32,
        pub foam: f32,
        pub glints: f32,
        pub cracks: f32,
        pub padding: Vec2,
        pub color: Vec4,
    }

    /// `reflector_faces` in `forward.wgsl`.
    pub(super) struct ReflectorFacesUniform {
        pub plane_count: u32,
        pub tolerance: f32,
        pub padding: Vec2,
        /// In mesh space.
        pub planes: [Vec4; MAX_FACES],
    }
}

pub(super) struct ReflectorMesh {
    pub faces: Vec<PlanarFace>,
    /// The planes of `faces`, if the mesh also has triangles that do not reflect.
    pub partial_binding: Option<NamedBinding>,
}

impl ReflectorMesh {
    pub fn new(gpu: &GpuContext, mesh: &GpuMesh, basin_search: Option<BasinSearch>) -> Self {
        let ReflectiveFaces { faces, is_partial, tolerance } =
            ReflectiveFaces::find(&mesh.source, mesh.bounds.half().length(), basin_search);
        let partial_binding = is_partial.then(|| {
            let uniform = ReflectorFacesUniform {
                plane_count: faces.len() as u32,
                // Interpolation adds an error to that of the vertices.
                tolerance: tolerance * 2.0,
                padding: Vec2::ZERO,
                planes: std::array::from_fn(|index| faces.get(index).map_or(Vec4::ZERO, |face| face.plane)),
            };
            name_binding("reflector_faces", &gpu.create_uniform_buffer(&uniform))
        });
        Self { faces, partial_binding }
    }
}

pub(super) struct ReflectorSurface {
    pub settings: Mirror,
    pub defs: ShaderDefs,
    pub bindings: Vec<NamedBinding>,
}

impl ReflectorSurface {
    pub fn new(resources: &mut Resources, defs: &ReflectionDefs, settings: &Mirror) -> Result<Self, Error> {
        let Resources { gpu, textures, .. } = resources;
        let &Mirror { strength, distortion, blur, fresnel, foam, glints, cracks, .. } = settings;
        let has_normal_map = distortion > 0.0 && settings.normal_map.is_some();
        let has_pattern = foam + glints + cracks > 0.0 || distortion > 0.0 && !has_normal_map;
        let uniform = ReflectorUniform {
            // A whole number of tiles in an hour, so that the pattern is continuous when the shader clock wraps.
            scroll: (settings.scroll / settings.size * 3600.0).round() / 3600.0,
            tiles_per_metre: settings.size.recip(),
            strength,
            distortion,
            blur,
            fresnel,
            foam,
            glints,
            cracks,
            padding: Vec2::ZERO,
            color: settings.color.map_or(Vec3::ONE, |color| color.rgb()).extend(1.0),
        };
        let mut bindings = vec![
            name_binding("reflector", &gpu.create_uniform_buffer(&uniform)),
            name_binding("reflector_sampler", &textures.get_sampler(gpu, Default::default())),
        ];
        let pattern = has_pattern.then(|| ImageRef::from(PATTERN.clone()));
        let images = [
            ("reflector_pattern", &pattern),
            ("reflector_normal_map", &settings.normal_map),
            ("reflector_mask", &settings.mask),
        ];
        for (name, image) in images {
            if let Some(image) = image {
                let texture = textures.get_texture(gpu, image.loaded()?, TextureEncoding::Linear)?;
                bindings.push(name_binding(name, &texture));
            }
        }
        Ok(Self {
            settings: settings.clone(),
            defs: defs.reflector
                | defs.pattern.when(has_pattern)
                | defs.scroll.when(settings.scroll != Vec2::ZERO)
                | defs.normal_map.when(has_normal_map)
                | defs.blur.when(blur > 0.0)
                | defs.mask.when(settings.mask.is_some())
                | defs.foam.when(foam > 0.0),
            bindings,
        })
    }
}

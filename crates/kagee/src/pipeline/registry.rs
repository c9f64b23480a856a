//! What materials and techniques declare once, when the renderer is created.
//!
//! The registry assigns everything that is numbered: def indices, uniform offsets, instance texels and stencil
//! bits. Conflicting registrations are programming errors, and panic.

use super::shader_defs::{CORE_DEFS, CORE_UNIONS};
use super::{CoreUniform, DefTraits, FrameUniformBlock, Program, ShaderDefs};
use crate::gpu::{WgslField, WgslStruct, WgslType};
use std::collections::HashMap;
use std::marker::PhantomData;

/// The offset of the first registered field in the instance data, after the core's texels.
pub(crate) const FIRST_INSTANCE_FIELD: usize = 7;

/// Embeds WGSL files for [`Registry::add_shader_files`]. Paths are relative to `src/`.
macro_rules! shader_files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $path)))),*]
    };
}

pub(crate) use shader_files;

/// A range of texels in each instance's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstanceField {
    pub offset: usize,
    pub texel_count: usize,
}

/// Identifies a kind of draw that a technique records itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CustomDrawId(u32);

pub(crate) struct Registry {
    /// Defs and core unions.
    defs_by_name: HashMap<&'static str, ShaderDefs>,
    def_count: usize,
    /// Indexed by the bit position of the trait.
    defs_by_trait: [ShaderDefs; u16::BITS as usize],
    shader_files: HashMap<&'static str, &'static str>,
    pub(super) programs: Vec<Program>,
    /// Extension points and paths, in registration order.
    extensions: Vec<(&'static str, &'static str)>,
    /// Each follows the structs that it contains.
    uniform_structs: Vec<WgslStruct>,
    pub(super) frame_struct: WgslStruct,
    /// With the names of their WGSL constants.
    pub(super) instance_fields: Vec<(String, InstanceField)>,
    stencil_id_mask: u32,
    variant_bit_count: u32,
    custom_draw_count: u32,
}

impl Registry {
    pub fn new() -> Self {
        let mut core_structs = Vec::new();
        CoreUniform::collect_wgsl_structs(&mut core_structs);
        let core_struct = core_structs.pop().expect("CoreUniform is a struct");
        let mut registry = Self {
            defs_by_name: CORE_UNIONS.iter().copied().collect(),
            def_count: 0,
            defs_by_trait: Default::default(),
            shader_files: HashMap::new(),
            programs: Vec::new(),
            extensions: Vec::new(),
            uniform_structs: core_structs,
            frame_struct: WgslStruct { name: "Frame", ..core_struct },
            instance_fields: Vec::new(),
            stencil_id_mask: 0xff,
            variant_bit_count: 0,
            custom_draw_count: 0,
        };
        for &(name, traits) in CORE_DEFS {
            registry.add_def(name, traits);
        }
        registry.add_shader_files(shader_files![
            "pipeline/color.wgsl",
            "pipeline/frame.wgsl",
            "pipeline/rectangle.wgsl",
        ]);
        registry
    }

    /// Called by `shader_defs!`.
    pub fn add_def(&mut self, name: &'static str, traits: DefTraits) -> ShaderDefs {
        assert!(self.find_defs(name).is_none(), "the shader def {name} is already registered");
        assert!(self.def_count < ShaderDefs::CAPACITY, "the shader def {name} exceeds ShaderDefs::CAPACITY");
        let def = ShaderDefs::from_index(self.def_count);
        self.def_count += 1;
        self.defs_by_name.insert(name, def);
        for def_trait in traits {
            self.defs_by_trait[def_trait.bits().trailing_zeros() as usize] |= def;
        }
        def
    }

    /// The defs that have any of `traits`.
    #[inline]
    pub fn get_defs(&self, traits: DefTraits) -> ShaderDefs {
        let mut defs = ShaderDefs::empty();
        let mut bits = traits.bits();
        while bits != 0 {
            defs |= self.defs_by_trait[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        defs
    }

    /// The defs that `#if name` tests: one def, a core union or a trait.
    pub fn find_defs(&self, name: &str) -> Option<ShaderDefs> {
        match self.defs_by_name.get(name) {
            Some(&defs) => Some(defs),
            None => DefTraits::from_name(name).map(|traits| self.get_defs(traits)),
        }
    }

    /// The subset of `defs` that determines a surface's position and which fragments it discards.
    pub fn get_geometry_defs(&self, defs: ShaderDefs) -> ShaderDefs {
        use ShaderDefs as Defs;
        let has_alpha = defs.intersects(Defs::ALPHA);
        let techniques = defs & self.get_defs(DefTraits::GEOMETRY | DefTraits::CAMERA_GEOMETRY);
        let technique_uvs = Defs::UVS.when(techniques.intersects(self.get_defs(DefTraits::NEEDS_UVS)));
        let alpha_inputs = (Defs::ALPHA | Defs::TEXTURE | Defs::NO_ALBEDO_MIPMAPS | Defs::UVS | Defs::COLORS)
            .when(has_alpha);
        let sprite =
            Defs::SPRITE | Defs::BILLBOARD | Defs::BILLBOARD_TILT | Defs::SPRITE_OUTLINE | Defs::WIDE_OUTLINE;
        let uv_animation = Defs::UVS | Defs::MOVING_UVS | Defs::MOTION_TEXTURE;
        let mtoon = Defs::MTOON_MATERIAL
            | Defs::OVERRIDE_UVS
            | Defs::OVERRIDE_COLORS
            | Defs::OUTLINE_BY_NORMALS
            | Defs::OUTLINE_TEXTURE
            | uv_animation.when(has_alpha || defs.contains(Defs::OUTLINE_TEXTURE));
        let hooks = defs & (Defs::VERTEX_HOOK | Defs::SURFACE_HOOK.when(has_alpha));
        let hook_inputs = Defs::HOOK_INPUTS.when(!hooks.is_empty());
        let core = Defs::SKIN | Defs::MORPH | Defs::DEPTH_ALPHA_TEST | alpha_inputs | sprite | mtoon;
        defs & (core | hooks | hook_inputs | techniques | technique_uvs)
    }

    /// Takes paths and sources from `shader_files!`.
    pub fn add_shader_files(&mut self, files: &[(&'static str, &'static str)]) {
        self.shader_files.extend(files.iter().copied());
    }

    pub(super) fn get_shader_source(&self, path: &str) -> &'static str {
        self.shader_files.get(path).unwrap_or_else(|| panic!("the shader file {path} is not registered"))
    }

    pub fn add_program(&mut self, program: Program) {
        self.programs.push(program);
    }

    /// Makes `#extensions point` import the file at `path`.
    pub fn add_extension(&mut self, point: &'static str, path: &'static str) {
        self.extensions.push((point, path));
    }

    pub(super) fn iter_extensions(&self, point: &str) -> impl Iterator<Item = &'static str> {
        self.extensions.iter().filter(move |(candidate, _)| *candidate == point).map(|(_, path)| *path)
    }

    /// Declares `T` in every shader that names it.
    pub fn add_uniform_type<T: WgslType>(&mut self) {
        let mut structs = Vec::new();
        T::collect_wgsl_structs(&mut structs);
        for added in structs {
            match self.uniform_structs.iter().find(|existing| existing.name == added.name) {
                Some(existing) => assert_eq!(*existing, added, "two uniform structs have the same name"),
                None => self.uniform_structs.push(added),
            }
        }
    }

    /// Adds a `T` to the frame uniform buffer, as `frame.{name}`.
    pub fn add_frame_uniform<T: WgslType>(&mut self, name: &'static str) -> FrameUniformBlock<T> {
        self.add_uniform_type::<T>();
        let frame = &mut self.frame_struct;
        assert!(frame.fields.iter().all(|field| field.name != name), "frame.{name} is already registered");
        assert!(size_of::<T>().is_multiple_of(16), "the size of frame.{name} must be a multiple of 16 bytes");
        let offset = frame.size;
        frame.fields.push(WgslField { name, type_name: T::get_wgsl_name(), offset });
        frame.size += size_of::<T>();
        FrameUniformBlock { offset, marker: PhantomData }
    }

    /// Every generated struct, each after those that it contains.
    pub fn iter_uniform_structs(&self) -> impl DoubleEndedIterator<Item = &WgslStruct> {
        self.uniform_structs.iter().chain([&self.frame_struct])
    }

    /// Reserves texels in the instance data. Their offset in WGSL is the constant `INSTANCE_{name}`.
    pub fn add_instance_field(&mut self, name: &str, texel_count: usize) -> InstanceField {
        let last_field = self.instance_fields.last();
        let offset = last_field.map_or(FIRST_INSTANCE_FIELD, |(_, field)| field.offset + field.texel_count);
        let field = InstanceField { offset, texel_count };
        self.instance_fields.push((format!("INSTANCE_{name}"), field));
        field
    }

    /// Reserves the highest free stencil bit, and returns its mask.
    pub fn add_stencil_bit(&mut self) -> u32 {
        assert!(self.stencil_id_mask > 1, "the last stencil bit is reserved for IDs");
        self.stencil_id_mask >>= 1;
        self.stencil_id_mask + 1
    }

    /// The unreserved stencil bits, which any draw can use for temporary IDs. ID 0 is the clear value.
    pub fn get_stencil_id_mask(&self) -> u32 {
        self.stencil_id_mask
    }

    /// Reserves a bit of an object's variant, and returns its mask.
    pub fn add_variant_bit(&mut self) -> u32 {
        let mask = 1u32.checked_shl(self.variant_bit_count).expect("there are at most 32 variant bits");
        self.variant_bit_count += 1;
        mask
    }

    pub fn add_custom_draw(&mut self) -> CustomDrawId {
        self.custom_draw_count += 1;
        CustomDrawId(self.custom_draw_count)
    }
}

#[cfg(test)]
impl Registry {
    pub fn get_programs(&self) -> &[Program] {
        &self.programs
    }

    /// Every def with its name, in index order.
    pub fn list_defs(&self) -> Vec<(&'static str, ShaderDefs)> {
        let find_name = |def| self.defs_by_name.iter().find(|(_, defs)| **defs == def).map(|(name, _)| *name);
        (0..self.def_count).map(ShaderDefs::from_index).map(|def| (find_name(def).unwrap(), def)).collect()
    }
}

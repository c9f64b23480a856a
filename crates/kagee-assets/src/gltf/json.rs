//! The part of glTF's JSON that kagee uses, under the specification's names.
//!
//! The `gltf` crate's types refuse some valid files outright (a channel with no node, a scene with
//! no nodes, `3.0` for `3`) and leave the compression extensions untyped. These skip whatever they
//! do not list, so a fault in something that kagee never draws does not stop a model loading.

use super::list::{Item, List, Whole};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// Declares JSON objects. A key is optional unless its struct is marked `required`, where only
/// those with `#[serde(default)]` or an `Option` are.
macro_rules! objects {
    (required $($name:ident { $($(#[$meta:meta])* $key:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $key: $type),* }
    )*};
    ($($name:ident { $($(#[$meta:meta])* $key:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $key: $type),* }
    )*};
}

/// Accessors, or Draco's attributes, by semantic.
#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub(super) struct Attributes(pub BTreeMap<String, Whole>);

impl TryFrom<BTreeMap<String, Value>> for Attributes {
    type Error = serde_json::Error;

    /// Early VRM exporters write −1 for an attribute that is absent, and put extras among the rest.
    fn try_from(entries: BTreeMap<String, Value>) -> Result<Self, Self::Error> {
        let present = entries.into_iter().filter(|(_, value)| *value != -1 && !value.is_object());
        present.map(|(key, value)| Ok((key, Whole::deserialize(value)?))).collect::<Result<_, _>>().map(Self)
    }
}

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<Whole>,
        scenes: List<Scene>,
        nodes: List<Node>,
        cameras: List<Camera>,
        skins: List<Skin>,
        meshes: List<Mesh>,
        materials: List<Material>,
        textures: List<Texture>,
        images: List<Image>,
        samplers: List<Sampler>,
        animations: List<Animation>,
        accessors: List<Accessor>,
        buffer_views: List<View>,
        buffers: List<Buffer>,
        extensions: RootExtensions,
    }
    RootExtensions {
        #[serde(rename = "VRM")] old_vrm: Value,
        #[serde(rename = "VRMC_vrm")] vrm: Value,
        #[serde(rename = "VRMC_springBone")] springs: Value,
        #[serde(rename = "VRMC_vrm_animation")] animation: Value,
    }
    Header { asset: Asset }
    Asset { version: Value, min_version: Value }
    Scene { nodes: Vec<Whole> }
    Node {
        name: String,
        children: Vec<Whole>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<Whole>,
        skin: Option<Whole>,
        camera: Option<Whole>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
        extras: Value,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "VRMC_node_constraint")] constraint: Value,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: Attributes }
    Camera { perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    Skin { name: String, joints: Vec<Whole>, inverse_bind_matrices: Option<Whole> }
    Mesh { name: String, primitives: List<Primitive>, weights: Vec<f32>, extras: Value }
    Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
        extras: Value,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Material {
        name: String,
        pbr_metallic_roughness: Albedo,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        normal_texture: Option<TextureUse>,
        alpha_mode: AlphaMode,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
        extras: Value,
        // From VRM 0.x: Unity's render queue, and whether it writes depth.
        #[serde(skip)] sorting: Option<(i32, bool)>,
        // Whether an expression or a clip changes `emissive_factor`.
        #[serde(skip)] has_animated_emission: bool,
    }
    Albedo {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<serde::de::IgnoredAny>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Albedo>,
        #[serde(rename = "VRMC_materials_mtoon")] mtoon: Option<Box<MToon>>,
        #[serde(rename = "VRMC_materials_hdr_emissiveMultiplier")] old_emission: OldEmission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Option<Transmission>,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    Volume { thickness_factor: f32, attenuation_distance: Option<f32>, attenuation_color: Option<[f32; 3]> }
    MToon {
        transparent_with_z_write: bool,
        render_queue_offset_number: f32,
        shade_color_factor: [f32; 3],
        shade_multiply_texture: Option<TextureUse>,
        shading_shift_factor: f32,
        shading_shift_texture: Option<TextureUse>,
        shading_toony_factor: Option<f32>,
        matcap_factor: Option<[f32; 3]>,
        matcap_texture: Option<TextureUse>,
        parametric_rim_color_factor: [f32; 3],
        parametric_rim_fresnel_power_factor: Option<f32>,
        parametric_rim_lift_factor: f32,
        rim_multiply_texture: Option<TextureUse>,
        rim_lighting_mix_factor: Option<f32>,
        outline_width_mode: OutlineMode,
        outline_width_factor: f32,
        outline_width_multiply_texture: Option<TextureUse>,
        outline_color_factor: [f32; 3],
        outline_lighting_mix_factor: Option<f32>,
        uv_animation_mask_texture: Option<TextureUse>,
        uv_animation_scroll_x_speed_factor: f32,
        uv_animation_scroll_y_speed_factor: f32,
        uv_animation_rotation_speed_factor: f32,
    }
    OldEmission { emissive_multiplier: Option<f32> }
    Emission { emissive_strength: Option<f32> }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Whole> }
    Texture { sampler: Option<Whole>, source: Option<Whole>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Alternative,
        #[serde(rename = "KHR_texture_basisu")] basis: Alternative,
    }
    Alternative { source: Option<Whole> }
    Image { name: String, uri: Option<String>, buffer_view: Option<Whole> }
    Sampler { mag_filter: Whole, min_filter: Whole, wrap_s: Whole, wrap_t: Whole }
    Animation { name: String, channels: List<Channel>, samplers: List<Curve> }
    Target { node: Option<Whole>, path: Property, extensions: TargetExtensions }
    TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Option<AnimationPointer> }
    AnimationPointer { pointer: String }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    Buffer { uri: Option<String> }
}

objects! { required
    Perspective { yfov: f32 }
    Orthographic { ymag: f32 }
    Draco { buffer_view: Whole, attributes: Attributes }
    TextureUse {
        index: Whole,
        #[serde(default)] tex_coord: Whole,
        scale: Option<f32>,
        #[serde(default)] extensions: TextureUseExtensions,
    }
    Channel { sampler: Whole, target: Target }
    Curve { input: Whole, output: Whole, #[serde(default)] interpolation: Interpolation }
    Accessor {
        buffer_view: Option<Whole>,
        #[serde(default)] byte_offset: Whole,
        component_type: Whole,
        #[serde(default)] normalized: bool,
        count: Whole,
        r#type: Shape,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: Whole, indices: SparseData, values: SparseData }
    SparseData {
        buffer_view: Whole,
        #[serde(default)] byte_offset: Whole,
        #[serde(default)] component_type: Whole,
    }
    View {
        buffer: Whole,
        #[serde(default)] byte_offset: Whole,
        byte_length: Whole,
        #[serde(default)] byte_stride: Whole,
        #[serde(default)] extensions: ViewExtensions,
    }
    Meshopt {
        buffer: Whole,
        #[serde(default)] byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Whole,
        count: Whole,
        mode: String,
        filter: Option<String>,
    }
}

/// Implements the methods of [`Root`] that visit every top-level list.
macro_rules! root_lists {
    ($($field:ident $key:literal),*) => {
        impl Root {
            /// Parses `json`, keeping an invalid item of a top-level list as a defect of that list.
            pub fn parse_each(mut json: Value) -> serde_json::Result<Self> {
                let mut take_list = |key| json.as_object_mut().and_then(|root| root.remove(key)).unwrap_or_default();
                $(let $field = List::parse_each(take_list($key))?;)*
                Ok(Self { $($field,)* ..serde_json::from_value(json)? })
            }

            /// Why each invalid item is invalid.
            pub fn list_defects(&self) -> impl Iterator<Item = &String> {
                std::iter::empty()$(.chain(self.$field.list_defects()))*
            }
        }
    };
}

root_lists! {
    scenes "scenes", nodes "nodes", cameras "cameras", skins "skins", meshes "meshes", materials "materials",
    textures "textures", images "images", samplers "samplers", animations "animations", accessors "accessors",
    buffer_views "bufferViews", buffers "buffers"
}

impl RootExtensions {
    /// VRM 0.x's extension, unless the file has 1.0's as well.
    pub fn old_vrm(&self) -> Option<&Value> {
        (self.old_vrm.is_object() && self.vrm.is_null()).then_some(&self.old_vrm)
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum OutlineMode {
    #[default]
    None,
    WorldCoordinates,
    ScreenCoordinates,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// Something that an extension animates.
    #[default]
    #[serde(other)]
    Other,
}

/// Numbered by how many components it has. Nothing that kagee reads is a smaller matrix.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    #[default]
    Scalar = 1,
    Vec2 = 2,
    Vec3 = 3,
    #[serde(alias = "MAT2")]
    Vec4 = 4,
    Mat3 = 9,
    Mat4 = 16,
}

macro_rules! items {
    ($($type:ident $kind:literal $($name:ident)?),* $(,)?) => {$(
        impl Item for $type {
            const KIND: &str = $kind;
            $(fn name(&self) -> &str { &self.$name })?
        }
    )*};
}

items! {
    Scene "scene", Node "node" name, Camera "camera", Skin "skin" name, Mesh "mesh" name,
    Primitive "primitive", Material "material" name, Texture "texture", Image "image" name,
    Sampler "sampler", Animation "animation" name, Channel "channel", Curve "sampler",
    Accessor "accessor", View "buffer view", Buffer "buffer",
}

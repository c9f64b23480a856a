//! The hand-written material, which does no more than the plan's look needs.

use bevy::{
    asset::{load_internal_asset, uuid_handle},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError},
    shader::ShaderRef,
};

const SHADER: Handle<Shader> = uuid_handle!("b1d7e0a4-62c9-4f3e-8a15-0c9e47d2f6b8");

/// Which parts of `toon.wesl` are compiled.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Variant {
    pub textured: bool,
    pub receives: bool,
    pub mirror: bool,
    pub outline: bool,
}

#[derive(AsBindGroup, Asset, Clone, Default, TypePath)]
#[bind_group_data(Variant)]
pub struct Toon {
    #[uniform(0)]
    pub color: LinearRgba,
    #[uniform(0)]
    pub shade: LinearRgba,
    #[uniform(0)]
    pub to_sun: Vec3,
    /// An outline's width, a mirror's strength, or the metres that keep a receiver from shading itself.
    #[uniform(0)]
    pub amount: f32,
    /// A texture, or a mirror's reflection.
    #[texture(1)]
    #[sampler(2)]
    pub image: Option<Handle<Image>>,
    pub variant: Variant,
    pub is_ground: bool,
}

impl From<&Toon> for Variant {
    fn from(toon: &Toon) -> Self {
        toon.variant
    }
}

impl Material for Toon {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    /// Masks are drawn after opaque things, so ground that is hidden is not shaded. The shader discards nothing.
    fn alpha_mode(&self) -> AlphaMode {
        if self.is_ground { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque }
    }

    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let Variant { textured, receives, mirror, outline } = key.bind_group_data;
        let all = [("TEXTURED", textured), ("RECEIVES", receives), ("MIRROR", mirror), ("OUTLINE", outline)];
        for (name, _) in all.into_iter().filter(|&(_, wanted)| wanted) {
            pipeline.vertex.shader_defs.push(name.into());
            pipeline.fragment.iter_mut().for_each(|fragment| fragment.shader_defs.push(name.into()));
        }
        if outline {
            pipeline.primitive.cull_mode = Some(Face::Front);
        }
        Ok(())
    }
}

pub fn plugin(app: &mut App) {
    // Through the asset server it would miss the first frame.
    load_internal_asset!(app, SHADER, "toon.wesl", Shader::from_wesl);
    app.add_plugins(MaterialPlugin::<Toon>::default());
}

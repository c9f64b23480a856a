//! The background: a colour, an image, a gradient or a sky. A colour over a whole target is only a clear.

use super::{Technique, ViewContext, ViewOutput};
use crate::Error;
use crate::gpu::{BindingSet, TextureEncoding, is_srgb_in_shader, name_binding, uniform_struct};
use crate::pipeline::{
    BindGroupSlot, BlendMode, FrameUniformBlock, FrameUniforms, PipelineKey, ProgramDescriptor, Registry,
    RenderPass, shader_defs, shader_files,
};
use crate::scene::Resources;
use crate::visibility::ViewCamera;
use glam::{Vec2, Vec3, Vec4};
use kagee_data::{Background as BackgroundSettings, Color, Environment, Image};
use std::sync::Arc;

/// The height of a gradient's texture.
const GRADIENT_ROW_COUNT: u32 = 256;
/// The tangent of half the vertical angle of the sky that an orthographic camera shows.
const ORTHOGRAPHIC_SKY_SLOPE: f32 = 0.27;

static PROGRAM: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/background/background.wgsl");

shader_defs! {
    struct BackgroundDefs {
        sky_dome: "SKY_DOME" []
    }
}

uniform_struct! {
    /// `frame.background`.
    struct BackgroundUniform {
        pub color: Vec4,
        /// The visible fraction of the texture.
        pub uv_scale: Vec2,
        pub padding: Vec2,
        /// For a sky: the view ray of the viewport's top left corner, and its change across and down the viewport.
        pub corner_ray: Vec4,
        pub ray_right: Vec4,
        pub ray_down: Vec4,
    }
}

/// How the texture is mapped to the viewport.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mapping {
    #[default]
    SolidColor,
    /// The texture covers the viewport and keeps its aspect ratio.
    Cover {
        aspect_ratio: f32,
    },
    Stretch,
    /// By view direction, from 30° above the horizon in the top row to 30° below it in the bottom row.
    SkyDome,
}

/// An environment's background on the GPU.
#[derive(Default)]
pub(crate) struct GpuBackground {
    color: Color,
    /// False for any image. Its alpha is not scanned, because the environment may be set in every frame.
    is_opaque: bool,
    mapping: Mapping,
    /// `None` until an environment is loaded.
    bindings: Option<BindingSet>,
}

pub(crate) struct Background {
    defs: BackgroundDefs,
    uniform: FrameUniformBlock<BackgroundUniform>,
    current: GpuBackground,
}

/// Interpolates evenly spaced `colors` in sRGB, as image editors do. `remap` is applied to a row's position.
fn create_gradient(colors: &[Color], remap: fn(f32) -> f32) -> Arc<Image> {
    let get_bytes = |index: usize| Vec4::from(colors[index.min(colors.len() - 1)].to_srgba().map(f32::from));
    Arc::new(Image::from_fn(1, GRADIENT_ROW_COUNT, |_, row| {
        let position = remap(row as f32 / (GRADIENT_ROW_COUNT - 1) as f32) * (colors.len() - 1) as f32;
        let bytes = get_bytes(position as usize).lerp(get_bytes(position as usize + 1), position.fract());
        bytes.to_array().map(|byte| (byte + 0.5) as u8)
    }))
}

/// Concentrates the change of colour near the horizon, as in a real sky.
fn remap_sky_row(position: f32) -> f32 {
    0.5 + (0.5 - 4.0 * position.min(1.0 - position).powi(3)).copysign(position - 0.5)
}

impl Background {
    /// Uploads the background of `environment` without applying it.
    pub fn load_environment(
        &self,
        environment: &Environment,
        resources: &mut Resources,
    ) -> Result<GpuBackground, Error> {
        let mut color = Color::WHITE;
        let (image, mapping) = match &environment.world.background {
            BackgroundSettings::Color(solid_color) => {
                color = *solid_color;
                (None, Mapping::SolidColor)
            }
            BackgroundSettings::Image(image) => {
                let image = image.loaded()?;
                (
                    Some(image.clone()),
                    Mapping::Cover { aspect_ratio: image.width() as f32 / image.height() as f32 },
                )
            }
            BackgroundSettings::Gradient(colors) => {
                (Some(create_gradient(colors, std::convert::identity)), Mapping::Stretch)
            }
            BackgroundSettings::Sky(sky) => {
                let colors = [sky.zenith, sky.horizon, sky.ground.unwrap_or(sky.horizon)];
                (Some(create_gradient(&colors, remap_sky_row)), Mapping::SkyDome)
            }
        };
        let is_opaque = match (&image, mapping) {
            (None, _) => color.alpha() >= 1.0,
            (Some(_), Mapping::Cover { .. }) => false,
            (Some(gradient), _) => gradient.rgba().iter().skip(3).step_by(4).all(|&alpha| alpha == 255),
        };
        let texture = match &image {
            Some(image) => {
                resources.textures.get_texture(&resources.gpu, image, TextureEncoding::SrgbWithAlpha)?
            }
            None => resources.textures.white_texture.clone(),
        };
        let bindings = BindingSet::new([
            name_binding("background_texture", &texture),
            name_binding("background_sampler", &resources.textures.clamped_sampler),
        ]);
        Ok(GpuBackground { color, is_opaque, mapping, bindings: Some(bindings) })
    }

    /// Exchanges the current background with `background`.
    pub fn swap_environment(&mut self, background: &mut GpuBackground) {
        std::mem::swap(&mut self.current, background);
    }

    pub fn is_opaque(&self) -> bool {
        self.current.is_opaque
    }

    /// Returns the premultiplied colour to clear a target of `format` to.
    pub fn get_clear_color(&self, format: wgpu::TextureFormat) -> wgpu::Color {
        let color = self.current.color;
        let rgb = if is_srgb_in_shader(format) { color.rgb().map(Color::encode) } else { color.rgb() };
        let [r, g, b, a] = (rgb.extend(1.0) * color.alpha()).as_dvec4().to_array();
        wgpu::Color { r, g, b, a }
    }

    /// Fills the viewport. A solid colour needs no draw if the pass `is_cleared` to it.
    pub fn draw(&self, pass: &mut RenderPass, is_cleared: bool) {
        if self.current.mapping != Mapping::SolidColor || !is_cleared {
            self.fill_viewport(pass, BlendMode::Replace);
        }
    }

    /// Draws the background under the contents of a reflection, if it is a sky. Other backgrounds have no direction
    /// to be reflected. It is blended last, so that it also shows through objects that the reflection has faded.
    pub fn draw_reflected_sky(&self, pass: &mut RenderPass) {
        if self.current.mapping == Mapping::SkyDome {
            self.fill_viewport(pass, BlendMode::Under);
        }
    }

    fn fill_viewport(&self, pass: &mut RenderPass, blend: BlendMode) {
        let Some(bindings) = &self.current.bindings else { return };
        let defs = self.defs.sky_dome.when(self.current.mapping == Mapping::SkyDome);
        pass.set_pipeline(PipelineKey { blend, ..PipelineKey::for_rectangles(&PROGRAM, defs) });
        pass.set_bindings(BindGroupSlot::Material, bindings);
        pass.draw_rectangles(0..1);
    }

    /// Writes the uniform for `camera`, which is the main camera or a reflection of it.
    pub fn write_view_uniforms(&self, camera: &ViewCamera, uniforms: &mut FrameUniforms) {
        let view_ratio = camera.half_extent.x / camera.half_extent.y;
        let uv_scale = match self.current.mapping {
            Mapping::Cover { aspect_ratio } => {
                Vec2::new(view_ratio / aspect_ratio, aspect_ratio / view_ratio).min(Vec2::ONE)
            }
            _ => Vec2::ONE,
        };
        let slopes = if camera.is_perspective {
            camera.half_extent
        } else {
            Vec2::new(view_ratio, 1.0) * ORTHOGRAPHIC_SKY_SLOPE
        };
        let [min, max] = camera.ndc_rect.map(|ndc| ndc * slopes);
        let uniform = BackgroundUniform {
            color: self.current.color.0,
            uv_scale,
            padding: Vec2::ZERO,
            corner_ray: (camera.axes * Vec3::new(min.x, max.y, -1.0)).extend(0.0),
            ray_right: (camera.axes.x_axis * (max.x - min.x)).extend(0.0),
            ray_down: (camera.axes.y_axis * (min.y - max.y)).extend(0.0),
        };
        uniforms.write(self.uniform, &uniform);
    }
}

impl Technique for Background {
    type ViewState = ();

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files!["techniques/background/background.wgsl"]);
        registry.add_program(&PROGRAM);
        Self {
            defs: BackgroundDefs::register(registry),
            uniform: registry.add_frame_uniform("background"),
            current: GpuBackground::default(),
        }
    }

    fn prepare_view(&self, _: &mut (), view: &ViewContext, output: &mut ViewOutput) {
        self.write_view_uniforms(view.camera, output.uniforms);
    }
}

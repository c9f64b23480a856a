//! The caller's textures that a view is drawn into.

use super::ViewSettings;
use crate::Error;
use glam::{Mat4, UVec2};

/// The render target of a view. A `&wgpu::TextureView` converts into one that fills it.
///
/// A texture with the view's sample count is drawn into directly. One with a single sample gets the
/// resolve of the view's own multisampled buffer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The top mip level of a texture, in the view's format.
    pub color: &'a wgpu::TextureView,
    /// Where a multisampled `color` is resolved to.
    pub resolve: Option<&'a wgpu::TextureView>,
    /// The top left corner of the viewport in a larger texture, the rest of which is preserved.
    pub viewport: Option<[u32; 2]>,
    /// What the opaque phase is drawn over.
    pub backdrop: Backdrop,
}

/// What the opaque phase is drawn over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "BackgroundMode")]
pub enum Backdrop {
    /// The environment's background.
    #[default]
    Background,
    /// Whatever the target holds already.
    Keep,
}

impl<'a> From<&'a wgpu::TextureView> for Target<'a> {
    fn from(color: &'a wgpu::TextureView) -> Self {
        Self::new(color)
    }
}

impl<'a> From<&Target<'a>> for Target<'a> {
    fn from(target: &Target<'a>) -> Self {
        *target
    }
}

impl<'a> Target<'a> {
    /// The whole of a texture.
    pub fn new(color: &'a wgpu::TextureView) -> Self {
        Self { color, resolve: None, viewport: None, backdrop: Backdrop::Background }
    }

    /// Resolves the multisampled texture into `resolve`.
    #[must_use]
    pub fn resolve(self, resolve: &'a wgpu::TextureView) -> Self {
        Self { resolve: Some(resolve), ..self }
    }

    /// Sets the viewport's top left corner to `corner`.
    #[must_use]
    pub fn viewport(self, corner: [u32; 2]) -> Self {
        Self { viewport: Some(corner), ..self }
    }

    /// Draws over something other than the background.
    #[must_use]
    pub fn backdrop(self, backdrop: Backdrop) -> Self {
        Self { backdrop, ..self }
    }

    pub(crate) fn check(&self, view: &ViewSettings) -> Result<(), Error> {
        let samples = self.color.texture().sample_count();
        let has_view_sample_count = samples == view.sample_count();
        let has_view_format = |color: &wgpu::TextureView| {
            color.texture().format().remove_srgb_suffix() == view.format.remove_srgb_suffix()
        };
        check_target(has_view_format(self.color), || {
            format!(
                "the target is {:?}, but its view was made for {:?}",
                self.color.texture().format(),
                view.format
            )
        })?;
        check_target(has_view_sample_count || samples == 1, || {
            format!("the target has {samples} samples, but its view has {}", view.sample_count())
        })?;
        check_target(
            has_view_sample_count || (self.viewport.is_none() && self.backdrop == Backdrop::Background),
            || {
                "to keep what a target holds, give it as many samples as its view, or turn the view's MSAA off"
                .into()
            },
        )?;
        let is_valid_resolve = |resolve: &wgpu::TextureView| {
            samples > 1
                && resolve.texture().sample_count() == 1
                && get_texture_size(resolve) == get_texture_size(self.color)
                && has_view_format(resolve)
                && is_attachment(resolve)
        };
        check_target(self.resolve.is_none_or(is_valid_resolve), || {
            "a resolve needs a multisampled target, and one sample of its size and format".into()
        })?;
        check_viewport(self.color, self.viewport, view)
    }
}

/// A host's depth buffer: reverse-Z, with as many samples as the view.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HostDepth<'a> {
    /// The buffer. What it holds is kept.
    pub view: &'a wgpu::TextureView,
    /// The host's projection. It must frame what the camera does, but may have any clip planes.
    pub clip_from_view: Mat4,
    /// The top left corner of the viewport in a larger buffer.
    pub viewport: Option<[u32; 2]>,
}

impl<'a> HostDepth<'a> {
    /// The whole of a depth buffer that the host fills through `clip_from_view`.
    pub fn new(view: &'a wgpu::TextureView, clip_from_view: Mat4) -> Self {
        Self { view, clip_from_view, viewport: None }
    }

    /// Sets the viewport's top left corner to `corner`.
    #[must_use]
    pub fn viewport(self, corner: [u32; 2]) -> Self {
        Self { viewport: Some(corner), ..self }
    }

    pub(crate) fn check(&self, view: &ViewSettings, target: Option<&Target>) -> Result<(), Error> {
        let texture = self.view.texture();
        check_target(texture.format().has_depth_aspect(), || {
            format!("{:?} is not a depth format", texture.format())
        })?;
        check_target(texture.sample_count() == view.sample_count(), || {
            format!(
                "the depth buffer has {} samples, but its view has {}",
                texture.sample_count(),
                view.sample_count()
            )
        })?;
        check_target(
            target.is_none_or(|target| get_texture_size(target.color) == get_texture_size(self.view)),
            || "the depth buffer and the target differ in size".into(),
        )?;
        check_viewport(self.view, self.viewport, view)
    }
}

pub(super) fn get_texture_size(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

fn is_attachment(view: &wgpu::TextureView) -> bool {
    view.texture().usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
}

fn check_viewport(
    texture: &wgpu::TextureView,
    viewport: Option<[u32; 2]>,
    view: &ViewSettings,
) -> Result<(), Error> {
    check_target(is_attachment(texture), || {
        "a texture that is drawn into needs the RENDER_ATTACHMENT usage".into()
    })?;
    let texture_size = get_texture_size(texture);
    let is_inside = viewport.map_or(view.size == texture_size, |corner| {
        view.size.saturating_add(corner.into()).cmple(texture_size).all()
    });
    check_target(is_inside, || {
        format!(
            "a view of {} does not fit a texture of {texture_size}; resize the view, or give a viewport inside it",
            view.size
        )
    })
}

fn check_target(is_valid: bool, create_message: impl FnOnce() -> String) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Target(create_message())) }
}

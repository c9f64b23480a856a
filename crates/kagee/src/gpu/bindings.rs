//! Resources bound by name. A pipeline's bind group layouts are derived from the bindings that its shader uses,
//! and a [`BindingSet`] supplies the resources for any such layout.

use super::GpuTexture;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

/// The type of a bind group layout entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BindingKind {
    Uniform,
    Texture(wgpu::TextureSampleType, wgpu::TextureViewDimension),
    Sampler(wgpu::SamplerBindingType),
}

impl BindingKind {
    fn to_wgpu(self) -> wgpu::BindingType {
        match self {
            Self::Uniform => wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            Self::Texture(sample_type, view_dimension) => {
                wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
            }
            Self::Sampler(sampler_type) => wgpu::BindingType::Sampler(sampler_type),
        }
    }
}

/// A bind group layout, with the name of each entry.
pub(crate) struct BindingLayout {
    pub raw: wgpu::BindGroupLayout,
    names: Vec<Cow<'static, str>>,
}

impl BindingLayout {
    /// Entry `i` gets binding number `i`.
    pub fn new(device: &wgpu::Device, entries: &[(Cow<'static, str>, BindingKind)]) -> Self {
        let raw_entries = (0..).zip(entries).map(|(binding, (_, kind))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: kind.to_wgpu(),
            count: None,
        });
        let raw = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("kagee"),
            entries: &Vec::from_iter(raw_entries),
        });
        Self { raw, names: entries.iter().map(|(name, _)| name.clone()).collect() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum BindingResource {
    Buffer(wgpu::Buffer),
    TextureView(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    /// Keeps the texture in its cache, for other materials to share.
    Texture(Arc<GpuTexture>),
}

impl BindingResource {
    fn to_wgpu(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::TextureView(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            Self::Texture(texture) => wgpu::BindingResource::TextureView(&texture.view),
        }
    }
}

macro_rules! impl_from_resource {
    ($($variant:ident($resource:ty)),*) => {$(
        impl From<&$resource> for BindingResource {
            fn from(resource: &$resource) -> Self {
                Self::$variant(resource.clone())
            }
        }
    )*};
}

impl_from_resource!(
    Buffer(wgpu::Buffer),
    TextureView(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Texture(Arc<GpuTexture>)
);

/// A resource, and the name of its `#binding` in WGSL.
pub(crate) type NamedBinding = (Cow<'static, str>, BindingResource);

pub(crate) fn name_binding(name: &'static str, resource: impl Into<BindingResource>) -> NamedBinding {
    (Cow::Borrowed(name), resource.into())
}

/// An immutable set of named resources, which caches one bind group for each layout that it is used with.
/// Clones share that cache, and compare equal.
#[derive(Clone, Default)]
pub(crate) struct BindingSet(Arc<SharedBindings>);

#[derive(Default)]
struct SharedBindings {
    bindings: Vec<NamedBinding>,
    bind_groups: Mutex<SmallVec<[(wgpu::BindGroupLayout, wgpu::BindGroup); 2]>>,
}

impl BindingSet {
    pub fn new(bindings: impl IntoIterator<Item = NamedBinding>) -> Self {
        Self(Arc::new(SharedBindings { bindings: Vec::from_iter(bindings), bind_groups: Mutex::default() }))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, NamedBinding> {
        self.0.bindings.iter()
    }

    /// Sets bind group `index` of `pass`. Panics if `layout` has a name that this set lacks.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        index: u32,
        layout: &BindingLayout,
    ) {
        let mut bind_groups = self.0.bind_groups.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, bind_group)) = bind_groups.iter().find(|(cached, _)| *cached == layout.raw) {
            pass.set_bind_group(index, bind_group, &[]);
            return;
        }
        let bind_group = self.create_bind_group(device, layout);
        pass.set_bind_group(index, &bind_group, &[]);
        bind_groups.push((layout.raw.clone(), bind_group));
    }

    fn create_bind_group(&self, device: &wgpu::Device, layout: &BindingLayout) -> wgpu::BindGroup {
        let entries = (0..).zip(&layout.names).map(|(binding, name)| {
            let Some((_, resource)) = self.iter().find(|(candidate, _)| candidate == name) else {
                let names = Vec::from_iter(self.iter().map(|(name, _)| name));
                panic!("the shader uses the binding `{name}`, but the bound set has only {names:?}");
            };
            wgpu::BindGroupEntry { binding, resource: resource.to_wgpu() }
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("kagee"),
            layout: &layout.raw,
            entries: &Vec::from_iter(entries),
        })
    }
}

impl PartialEq for BindingSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for BindingSet {}

impl Hash for BindingSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

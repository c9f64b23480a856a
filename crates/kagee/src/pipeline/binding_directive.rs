//! The `#binding GROUP name: type` directive.

use crate::gpu::BindingKind;
use std::borrow::Cow;
use std::fmt::Write;
use wgpu::{SamplerBindingType, TextureSampleType, TextureViewDimension};

/// The owner of a bind group. A pipeline has a group only for the slots that it uses, numbered in this order
/// without gaps: after a pipeline change that leaves a gap, wgpu 30 does not rebind the later groups, which
/// Vulkan requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BindGroupSlot {
    /// The frame uniform buffer and the data texture.
    Frame,
    /// A material's resources, or the inputs of a full-screen pass.
    Material,
    /// The resources that techniques create for each view.
    View,
    /// A batch's resources.
    Primitive,
}

impl BindGroupSlot {
    pub(super) const COUNT: usize = 4;
}

/// The entries of a bind group layout, in binding order.
pub(crate) type LayoutEntries = Vec<(Cow<'static, str>, BindingKind)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BindingDeclaration {
    pub slot: BindGroupSlot,
    pub name: Cow<'static, str>,
    pub type_name: &'static str,
}

impl BindingDeclaration {
    /// Parses the text after `#binding`.
    pub fn parse(arguments: &'static str) -> Option<Self> {
        let (group, declaration) = arguments.split_once(' ')?;
        let (name, type_name) = declaration.split_once(':')?;
        let slot = match group {
            "frame" => BindGroupSlot::Frame,
            "material" => BindGroupSlot::Material,
            "view" => BindGroupSlot::View,
            "primitive" => BindGroupSlot::Primitive,
            _ => return None,
        };
        Some(Self { slot, name: name.trim().into(), type_name: type_name.trim() })
    }

    /// The layout entry type and the WGSL type.
    fn resolve_type(&self) -> (BindingKind, &'static str) {
        use BindingKind::{Sampler, Texture, Uniform};
        use TextureViewDimension::{D2, D2Array, D3};
        let filterable = TextureSampleType::Float { filterable: true };
        let kind = match self.type_name {
            "unfilterable_texture_2d" => {
                return (Texture(TextureSampleType::Float { filterable: false }, D2), "texture_2d<f32>");
            }
            "non_filtering_sampler" => return (Sampler(SamplerBindingType::NonFiltering), "sampler"),
            "texture_2d<f32>" => Texture(filterable, D2),
            "texture_2d_array<f32>" => Texture(filterable, D2Array),
            "texture_3d<f32>" => Texture(filterable, D3),
            "texture_2d<u32>" => Texture(TextureSampleType::Uint, D2),
            "texture_depth_2d" => Texture(TextureSampleType::Depth, D2),
            "sampler" => Sampler(SamplerBindingType::Filtering),
            "sampler_comparison" => Sampler(SamplerBindingType::Comparison),
            _ => Uniform,
        };
        (kind, self.type_name)
    }
}

/// Numbers `bindings`, appends their declarations to `source`, and returns the layout of each bind group.
///
/// Entries are sorted by name, so programs that use the same bindings share a layout and its bind groups.
pub(super) fn declare_bindings(
    mut bindings: Vec<BindingDeclaration>,
    source: &mut String,
) -> Vec<(BindGroupSlot, LayoutEntries)> {
    bindings.sort();
    bindings.dedup();
    let mut groups = Vec::new();
    for (group_index, group) in bindings.chunk_by(|a, b| a.slot == b.slot).enumerate() {
        let mut entries = Vec::new();
        for (index, binding) in group.iter().enumerate() {
            let (kind, type_name) = binding.resolve_type();
            let address_space = if kind == BindingKind::Uniform { "<uniform>" } else { "" };
            let name = &binding.name;
            _ = writeln!(
                source,
                "@group({group_index}) @binding({index}) var{address_space} {name}: {type_name};"
            );
            entries.push((name.clone(), kind));
        }
        groups.push((group[0].slot, entries));
    }
    groups
}

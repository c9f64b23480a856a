//! The `#varying [flat|centroid] name: type` directive.
//!
//! Components with the same interpolation are packed four to a location, so a pipeline uses as few of WebGL2's 15
//! locations as possible. Flat components are stored as `u32`, so that floats and integers share locations.

use std::fmt::Write;

const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Interpolation {
    Perspective,
    Centroid,
    Flat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VaryingDeclaration {
    interpolation: Interpolation,
    name: &'static str,
    type_name: &'static str,
    component_count: usize,
    is_float: bool,
}

impl VaryingDeclaration {
    /// Parses the text after `#varying`.
    pub fn parse(arguments: &'static str) -> Option<Self> {
        let (qualified_name, type_name) = arguments.split_once(':')?;
        let (interpolation, name) = match qualified_name.split_once(' ') {
            None => (Interpolation::Perspective, qualified_name),
            Some(("centroid", name)) => (Interpolation::Centroid, name),
            Some(("flat", name)) => (Interpolation::Flat, name),
            Some(_) => return None,
        };
        let type_name = type_name.trim();
        let (component_count, is_float) = match *type_name.as_bytes() {
            [scalar @ (b'f' | b'u'), b'3', b'2'] => (1, scalar == b'f'),
            [b'v', b'e', b'c', size @ b'2'..=b'4', scalar @ (b'f' | b'u')] => {
                (usize::from(size - b'0'), scalar == b'f')
            }
            _ => return None,
        };
        let is_valid = is_float || interpolation == Interpolation::Flat;
        is_valid.then_some(Self { interpolation, name, type_name, component_count, is_float })
    }
}

/// Appends `Varyings`, `PackedVaryings`, `pack_varyings` and `unpack_varyings` to `source`, and returns the
/// number of locations.
pub(super) fn declare_varyings(varyings: &[VaryingDeclaration], source: &mut String) -> u32 {
    let mut members = String::new();
    let mut packed_members = String::new();
    let mut pack_arguments = String::new();
    let mut unpack_arguments = String::new();
    let mut location_count = 0;
    for (interpolation, attribute, scalar) in [
        (Interpolation::Perspective, "", "f32"),
        (Interpolation::Centroid, "@interpolate(perspective, centroid) ", "f32"),
        (Interpolation::Flat, "@interpolate(flat, either) ", "u32"),
    ] {
        // The expression for each packed component.
        let mut components = Vec::new();
        for varying in varyings.iter().filter(|varying| varying.interpolation == interpolation) {
            let VaryingDeclaration { name, type_name, component_count, is_float, .. } = *varying;
            let needs_bitcast = is_float && interpolation == Interpolation::Flat;
            let apply_bitcast = |target: &str, value: String| {
                if needs_bitcast { format!("bitcast<{target}>({value})") } else { value }
            };
            _ = write!(members, ", {name}: {type_name}");
            _ = write!(unpack_arguments, ", {type_name}(");
            for component in &COMPONENT_NAMES[..component_count] {
                let location = location_count + components.len() / 4;
                let packed = format!("in.location_{location}.{}", COMPONENT_NAMES[components.len() % 4]);
                _ = write!(unpack_arguments, "{},", apply_bitcast("f32", packed));
                let value = if component_count == 1 {
                    format!("in.{name}")
                } else {
                    format!("in.{name}.{component}")
                };
                components.push(apply_bitcast("u32", value));
            }
            unpack_arguments.push(')');
        }
        // A location is always a vector, so that its components have names.
        if components.len() % 4 == 1 {
            components.push(format!("{scalar}()"));
        }
        for vector in components.chunks(4) {
            let type_name = format!("vec{}<{scalar}>", vector.len());
            _ = write!(
                packed_members,
                ", @location({location_count}) {attribute}location_{location_count}: {type_name}"
            );
            _ = write!(pack_arguments, ", {type_name}({})", vector.join(", "));
            location_count += 1;
        }
    }
    _ = write!(
        source,
        "struct Varyings {{ clip: vec4f{members} }}\n\
         struct PackedVaryings {{ @builtin(position) @invariant clip: vec4f{packed_members} }}\n\
         fn pack_varyings(in: Varyings) -> PackedVaryings {{ return PackedVaryings(in.clip{pack_arguments}); }}\n\
         fn unpack_varyings(in: PackedVaryings) -> Varyings {{ return Varyings(in.clip{unpack_arguments}); }}\n"
    );
    location_count as u32
}

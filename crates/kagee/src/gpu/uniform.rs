//! Uniform structs whose WGSL declarations are generated from their Rust definitions.

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

/// A type that has the same size in Rust and in WGSL's uniform address space.
pub(crate) trait WgslType: bytemuck::Pod {
    /// Its alignment in the uniform address space, in bytes.
    const WGSL_ALIGNMENT: usize;

    fn get_wgsl_name() -> String;

    /// Appends the structs that this type contains, and then the type itself if it is a struct.
    fn collect_wgsl_structs(_structs: &mut Vec<WgslStruct>) {}
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WgslStruct {
    pub name: &'static str,
    /// In bytes.
    pub size: usize,
    pub fields: Vec<WgslField>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WgslField {
    pub name: &'static str,
    pub type_name: String,
    /// The byte offset in the Rust struct.
    pub offset: usize,
}

impl WgslStruct {
    pub fn to_declaration(&self) -> String {
        let fields = self.fields.iter().map(|field| format!("{}: {}, ", field.name, field.type_name));
        format!("struct {} {{ {}}}\n", self.name, String::from_iter(fields))
    }
}

macro_rules! impl_wgsl_type {
    ($($rust_type:ty => $name:literal, $alignment:literal;)*) => {$(
        impl WgslType for $rust_type {
            const WGSL_ALIGNMENT: usize = $alignment;

            fn get_wgsl_name() -> String {
                $name.to_owned()
            }
        }
    )*};
}

impl_wgsl_type! {
    f32 => "f32", 4;
    u32 => "u32", 4;
    Vec2 => "vec2f", 8;
    Vec3 => "vec3f", 16;
    Vec4 => "vec4f", 16;
    UVec2 => "vec2u", 8;
    UVec4 => "vec4u", 16;
    Mat4 => "mat4x4f", 16;
}

impl<T: WgslType, const N: usize> WgslType for [T; N]
where
    Self: bytemuck::Pod,
{
    const WGSL_ALIGNMENT: usize = {
        assert!(
            size_of::<T>().is_multiple_of(16),
            "the stride of a uniform array must be a multiple of 16 bytes"
        );
        16
    };

    fn get_wgsl_name() -> String {
        format!("array<{}, {N}>", T::get_wgsl_name())
    }

    fn collect_wgsl_structs(structs: &mut Vec<WgslStruct>) {
        T::collect_wgsl_structs(structs);
    }
}

/// Defines a `repr(C)` struct that implements `Pod`, `Default` (zeroed) and [`WgslType`].
///
/// `Pod` forbids implicit padding, so when every field is aligned as WGSL requires, which is checked at compile
/// time, both languages have the same offsets. WebGL2 requires the size to be a multiple of 16 bytes.
macro_rules! uniform_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $field_type:ty),* $(,)?
        }
    )+) => {$(
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $field_type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }

        impl $crate::gpu::WgslType for $name {
            const WGSL_ALIGNMENT: usize = 16;

            fn get_wgsl_name() -> String {
                stringify!($name).to_owned()
            }

            fn collect_wgsl_structs(structs: &mut Vec<$crate::gpu::WgslStruct>) {
                $(<$field_type as $crate::gpu::WgslType>::collect_wgsl_structs(structs);)*
                let fields = vec![$($crate::gpu::WgslField {
                    name: stringify!($field),
                    type_name: <$field_type as $crate::gpu::WgslType>::get_wgsl_name(),
                    offset: std::mem::offset_of!(Self, $field),
                }),*];
                structs.push($crate::gpu::WgslStruct { name: stringify!($name), size: size_of::<Self>(), fields });
            }
        }

        const _: () = {
            $(assert!(
                std::mem::offset_of!($name, $field)
                    .is_multiple_of(<$field_type as $crate::gpu::WgslType>::WGSL_ALIGNMENT),
                concat!(stringify!($name), ".", stringify!($field), " needs a padding field before it in WGSL"),
            );)*
            assert!(
                size_of::<$name>().is_multiple_of(16),
                concat!("the size of ", stringify!($name), " must be a multiple of 16 bytes"),
            );
        };
    )+};
}

pub(crate) use uniform_struct;

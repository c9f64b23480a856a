//! The fixed-function state of a pipeline: blending, depth and stencil.

use wgpu::{CompareFunction, StencilOperation};

/// How a draw combines with the target. Colours are premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlendMode {
    Replace,
    /// Replaces the colour, and keeps the target's alpha.
    ReplaceColor,
    Over,
    /// Behind what the target already has.
    Under,
    Multiply,
    Max,
}

impl BlendMode {
    pub fn to_wgpu(self) -> Option<wgpu::BlendState> {
        use wgpu::{BlendComponent, BlendFactor::*, BlendOperation, BlendState};
        let add = |src_factor, dst_factor| BlendComponent {
            src_factor,
            dst_factor,
            operation: BlendOperation::Add,
        };
        let max = BlendComponent { operation: BlendOperation::Max, ..add(One, One) };
        match self {
            Self::Replace => None,
            Self::ReplaceColor => Some(BlendState { color: add(One, Zero), alpha: add(Zero, One) }),
            Self::Over => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Self::Under => {
                Some(BlendState { color: add(OneMinusDstAlpha, One), alpha: add(OneMinusDstAlpha, One) })
            }
            Self::Multiply => Some(BlendState { color: add(Dst, OneMinusSrcAlpha), alpha: add(Zero, One) }),
            Self::Max => Some(BlendState { color: max, alpha: max }),
        }
    }
}

/// The depth test and write mask. Depth is reversed: nearer is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DepthState {
    pub test: CompareFunction,
    pub write: bool,
}

impl DepthState {
    pub const IGNORE: Self = Self { test: CompareFunction::Always, write: false };
    pub const OVERWRITE: Self = Self { test: CompareFunction::Always, write: true };
    pub const NEAREST: Self = Self { test: CompareFunction::Greater, write: true };
    pub const FARTHEST: Self = Self { test: CompareFunction::Less, write: true };
    pub const BEHIND: Self = Self { test: CompareFunction::Less, write: false };
    pub const SAME: Self = Self { test: CompareFunction::Equal, write: false };
    pub const IN_FRONT: Self = Self { test: CompareFunction::GreaterEqual, write: false };
}

/// A stencil test against the draw's reference value, and the operation where it passes. `Registry` assigns the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StencilState {
    test: CompareFunction,
    read_mask: u32,
    pass_operation: StencilOperation,
    write_mask: u32,
}

impl StencilState {
    pub const IGNORE: Self = Self {
        test: CompareFunction::Always,
        read_mask: 0,
        pass_operation: StencilOperation::Keep,
        write_mask: 0,
    };

    /// Passes only where `bits` equal the reference.
    pub const fn matching(self, bits: u32) -> Self {
        Self { test: CompareFunction::Equal, read_mask: bits, ..self }
    }

    /// Passes only where `bits` differ from the reference.
    pub const fn differing(self, bits: u32) -> Self {
        Self { test: CompareFunction::NotEqual, read_mask: bits, ..self }
    }

    /// Copies `bits` from the reference.
    pub const fn writing(self, bits: u32) -> Self {
        Self {
            pass_operation: if bits == 0 { StencilOperation::Keep } else { StencilOperation::Replace },
            write_mask: bits,
            ..self
        }
    }

    /// Sets `bits` to zero.
    pub const fn clearing(self, bits: u32) -> Self {
        Self { pass_operation: StencilOperation::Zero, write_mask: bits, ..self }
    }

    pub fn to_wgpu(self) -> wgpu::StencilState {
        let face = wgpu::StencilFaceState {
            compare: self.test,
            pass_op: self.pass_operation,
            ..wgpu::StencilFaceState::IGNORE
        };
        wgpu::StencilState { front: face, back: face, read_mask: self.read_mask, write_mask: self.write_mask }
    }
}

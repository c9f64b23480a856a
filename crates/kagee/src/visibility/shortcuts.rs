//! Switches for the optimisations that reduce what a view draws.

/// The optimisations of a view. All are on by default; turn one off only to check that it does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "Optimizations")]
pub struct Shortcuts {
    /// Frustum culling of objects and shadow casters.
    pub culling: bool,
    /// LOD selection: meshes are drawn with fewer triangles where the error is a fraction of a pixel.
    pub simplifying: bool,
}

impl Shortcuts {
    /// Draws every triangle of every object.
    pub const NONE: Self = Self { culling: false, simplifying: false };
}

impl Default for Shortcuts {
    fn default() -> Self {
        Self { culling: true, simplifying: true }
    }
}

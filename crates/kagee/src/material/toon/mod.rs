//! Ramp shading, with rim light and highlights.

pub(super) mod ramp;

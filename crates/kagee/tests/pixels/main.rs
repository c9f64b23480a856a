//! Draws small scenes through the public API and reads their pixels and counts.

mod avatars;
mod batching;
mod billboards;
mod custom_shaders;
mod embedding;
mod faces;
mod fog;
mod ground_deformation;
mod inspection;
mod maps;
mod materials;
mod mtoon;
mod optimizations;
mod outlines;
mod painted_shadows;
mod particles;
mod point_lights;
mod post_process;
mod reflections;
mod shadows;
mod silhouettes;
mod skinning;
mod sprites;
mod toon;
mod wind;

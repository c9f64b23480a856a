//! Renders baked scenes, and compares real-time shadows with the baker's ray-traced ones.

mod agreement;
mod mixing;
mod targets;

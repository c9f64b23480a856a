//! Picking and buffer visualisation, for editors. Neither costs a frame anything until it is called.

mod buffers;
mod pick;

pub use buffers::{Buffer, BufferPictures};
pub use pick::{Hit, Ray};

//! WGSL files. They are only read here; the renderer compiles them.

use crate::{Error, Source};
use kagee_data::Shader;

/// Reads a shader, which must be UTF-8.
pub fn read_shader(source: &dyn Source, path: &str) -> Result<Shader, Error> {
    decode(&source.read(path)?, source.describe(path))
}

pub(crate) fn decode(bytes: &[u8], name: String) -> Result<Shader, Error> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(Shader::new(name, text)),
        Err(error) => {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Err(Error::invalid(name, format!("line {line} is not UTF-8 text; save the shader as UTF-8")))
        }
    }
}

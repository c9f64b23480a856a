//! Rewrites naga's diagnostics in the terms of the user's source file.

use super::source::{API_PREFIX, USER_PREFIX};
use naga::{Scalar, TypeInner, VectorSize};

/// Returns naga's `message` with WGSL type names, and without name prefixes or expression handles.
pub(super) fn simplify_message(message: &str) -> String {
    let mut text = message.replace(USER_PREFIX, "").replace(API_PREFIX, "");
    for (scalar, name) in
        [(Scalar::F32, "f32"), (Scalar::I32, "i32"), (Scalar::U32, "u32"), (Scalar::BOOL, "bool")]
    {
        text = text.replace(&format!("{:?}", TypeInner::Scalar(scalar)), name);
        for size in [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad] {
            let vector = TypeInner::Vector { size, scalar };
            text = text.replace(&format!("{vector:?}"), &format!("vec{}<{name}>", size as u8));
        }
    }
    let words: Vec<_> = text.split(' ').map(|word| if is_handle(word) { "a value" } else { word }).collect();
    words.join(" ").replace("the type stored in a value", "what it is assigned to")
}

/// Whether `word` is a naga handle, such as `[12]`.
fn is_handle(word: &str) -> bool {
    let index = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    index.is_some_and(|index| index.parse::<u32>().is_ok())
}

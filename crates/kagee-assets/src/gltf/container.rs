//! Gets from a file's bytes to its JSON, and makes sure that kagee can draw what that requires.

use super::fault::{Fault, Result};
use super::json::{Asset, Header, Root};
use crate::json;
use crate::signature::{reject_unsupported, strip_bom};
use serde_json::Value;

/// What a file may require.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // These refine physical lighting, which toon shading replaces.
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "VRM",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

const AS_GLTF_2: &str = "export it as glTF 2.0 (.glb or .gltf)";

/// The JSON, and a `.glb`'s binary chunk.
pub(super) fn open(bytes: &[u8]) -> Result<(Root, Option<&[u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let text = strip_bom(text);
    // Some exporters pad the chunk with zeros, not spaces.
    let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    reject_unsupported(text)?;
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(Fault::new("it is neither a binary glTF file nor JSON in UTF-8", AS_GLTF_2));
    }
    json::check_size(text).map_err(|problem| Fault::new(problem, "simplify it or split it"))?;
    let root = parse(text).map_err(|error| match serde_json::from_slice::<Header>(text) {
        Ok(header) => check_version(&header.asset).err().unwrap_or(Fault::damaged(error)),
        Err(syntax) if syntax.is_eof() => Fault::cut_off("it is cut off, in the middle of its JSON"),
        Err(_) => Fault::damaged(format!("its JSON is damaged: {error}")),
    })?;
    check_version(&root.asset)?;
    let required = root.extensions_required.iter().map(String::as_str);
    let lacking: Vec<_> = required.filter(|name| !EXTENSIONS.contains(name)).collect();
    if !lacking.is_empty() {
        let problem = format!("it requires {}, which kagee does not read", lacking.join(" and "));
        return Err(Fault::new(problem, "export it without that"));
    }
    Ok((root, binary))
}

/// A file may have an invalid item that nothing draws. The specification also lets a key be repeated, and some
/// serialisers write `null`, or a texture index of −1, for what is absent. Reading such a file through loose JSON is
/// several times slower, so others are spared it.
fn parse(text: &[u8]) -> serde_json::Result<Root> {
    serde_json::from_slice(text).or_else(|error| {
        if !error.is_data() {
            return Err(error);
        }
        let mut loose = serde_json::from_slice(text)?;
        let is_absent =
            |key: &str, value: &Value| value.is_null() || (key.ends_with("Texture") && value["index"] == -1);
        json::remove_members(&mut loose, &is_absent);
        Root::parse_each(loose)
    })
}

fn check_version(asset: &Asset) -> Result<()> {
    if let Some(least) =
        asset.min_version.as_str().filter(|least| least.parse().is_ok_and(|at: f64| at > 2.0))
    {
        return Err(Fault::new(format!("it needs a reader of glTF {least}"), AS_GLTF_2));
    }
    match asset.version.to_string().trim_matches('"') {
        "null" => Err(Fault::new("it is JSON, but not glTF: it has no asset.version", AS_GLTF_2)),
        version if version.split('.').next() == Some("2") => Ok(()),
        version => Err(Fault::new(format!("it is glTF {version}"), AS_GLTF_2)),
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_off = |needed| Fault::cut_off(format!("it is cut off after {} of {needed} bytes", bytes.len()));
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => Err(cut_off(format!("at least {}", at + 4))),
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Fault::new(format!("it is binary glTF {version}"), AS_GLTF_2));
    }
    if length > bytes.len() {
        return Err(cut_off(length.to_string()));
    }
    let (mut at, mut text, mut binary) = (12, None, None);
    while at + 8 <= length && (text.is_none() || binary.is_none()) {
        let overrun = || Fault::damaged(format!("the chunk at byte {at} runs past the end of the file"));
        let chunk = bytes[at + 8..].get(..word(at)?).ok_or_else(overrun)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    Ok((text.ok_or_else(|| Fault::damaged("it has no JSON chunk"))?, binary))
}

//! glTF `extras`, such as Blender's custom properties, as the keys of an object.
//!
//! Every tool writes what it likes there, so nothing in them is an error. A key is kagee's only if both its name
//! and the type of its value are: `"role": "acter"` may be a typo and gets a notice, while `"role": 3` belongs to
//! another tool.

use super::document::Document;
use super::fault::{Fault, Result};
use super::tree::Tree;
use crate::{image, shader, source::resolve};
use glam::Vec4;
use kagee_data::{Color, Image, ImageRef, Material, Object, ShaderRef};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

const ADVICE: &str = "if it is meant for kagee, correct that custom property";

/// Reads extras, loading each image and shader that they name once.
pub(super) struct Extras<'a> {
    document: &'a Document<'a>,
    material_names: HashSet<&'a str>,
    /// By the paths that the extras give.
    images: HashMap<String, OnceLock<Result<Arc<Image>>>>,
    shaders: HashMap<String, Result<ShaderRef>>,
}

impl<'a> Extras<'a> {
    /// Charges for every image that the extras of what is drawn name. A bad key is reported when it is read.
    pub fn new(document: &'a Document, tree: &Tree) -> Result<Self> {
        let root = document.root;
        let material_names = root.materials.iter().map(|json| json.name.as_str()).collect();
        let mut extras = Self { document, material_names, images: HashMap::new(), shaders: HashMap::new() };
        let nodes =
            tree.kept().filter(|(_, placed)| placed.in_scene).map(|(node, _)| &root.nodes[node.0].extras);
        let meshes = || tree.meshes().iter().map(|mesh| &root.meshes[mesh.0]);
        let primitives = || meshes().flat_map(|mesh| mesh.primitives.iter());
        let materials: BTreeSet<_> = primitives().filter_map(|json| json.material).collect();
        let materials =
            materials.into_iter().filter_map(|index| Some(&root.materials.get(index).ok()?.extras));
        let own = meshes().map(|mesh| &mesh.extras).chain(primitives().map(|json| &json.extras));
        for json in nodes.chain(own).chain(materials) {
            let valid_keys: Vec<_> =
                parse_keys(json, &extras.material_names).flat_map(|(_, key)| key).collect();
            valid_keys.into_iter().try_for_each(|key| extras.open_files(key))?;
        }
        Ok(extras)
    }

    /// Measures the images that `key` names, and reads its shaders. Only passing the limit on pixels is an error.
    fn open_files(&mut self, mut key: Object) -> Result<()> {
        for image in key.images_mut() {
            if let ImageRef::Path(relative) = image
                && !self.images.contains_key(relative)
            {
                let entry = match self.with_file(relative, image::size) {
                    Ok(size) => self.document.spend_pixels(size).map(|()| OnceLock::new())?,
                    Err(fault) => OnceLock::from(Err(fault)),
                };
                self.images.insert(relative.clone(), entry);
            }
        }
        for shader in key.shaders_mut() {
            if let ShaderRef::Path(relative) = shader
                && !self.shaders.contains_key(relative)
            {
                self.shaders.insert(relative.clone(), self.read_shader(relative));
            }
        }
        Ok(())
    }

    fn read_shader(&self, relative: &str) -> Result<ShaderRef> {
        let path = resolve(self.document.path, relative)?;
        let bytes = self.document.file(&path)?;
        self.document.spend_input(&bytes)?;
        Ok(shader::decode(&bytes, self.document.source.describe(&path))?.into())
    }

    /// kagee's valid keys among `extras`, if there are any, with their files. Each invalid key gets a notice that
    /// names `owner`.
    pub fn read(&self, extras: &Value, owner: &dyn Display) -> Option<Object> {
        let load_key = |(name, key): (&String, Result<Object>)| {
            let report =
                |fault| self.document.report_ignored(format_args!("{owner}: `{name}` in its extras"), fault);
            key.and_then(|key| self.load_files(key)).map_err(report).ok()
        };
        parse_keys(extras, &self.material_names).filter_map(load_key).reduce(|under, key| key.over(&under))
    }

    fn load_files(&self, mut key: Object) -> Result<Object> {
        for image in key.images_mut() {
            if let ImageRef::Path(relative) = image {
                let decode = || self.with_file(relative, image::decode_upright).map(Arc::new);
                *image = self.images[relative.as_str()].get_or_init(decode).clone()?.into();
            }
        }
        for shader in key.shaders_mut() {
            if let ShaderRef::Path(relative) = shader {
                *shader = self.shaders[relative.as_str()].clone()?;
            }
        }
        Ok(key)
    }

    fn with_file<T>(
        &self,
        relative: &str,
        read: fn(&[u8]) -> std::result::Result<T, image::Problem>,
    ) -> Result<T> {
        let path = resolve(self.document.path, relative)?;
        let bytes = self.document.file(&path)?;
        self.document.spend_input(&bytes)?;
        Ok(read(&bytes).map_err(|problem| problem.in_file(self.document.source.describe(&path)))?)
    }
}

/// kagee's valid keys in the JSON text of one `extras`, for a program that loads the rest of a glTF file by itself.
/// [`check_extras`] describes the invalid ones.
///
/// `file` is that file's path, and the paths of the images and shaders in the keys start from the same place.
/// `material` is the name of the file's own material that the extras stand beside, if there is one.
pub fn read_extras(
    file: &str,
    json: &str,
    material: Option<&str>,
) -> std::result::Result<Option<Object>, crate::Error> {
    let (extras, material_names) =
        (serde_json::from_str(json).unwrap_or_default(), material.into_iter().collect());
    let valid_keys = parse_keys(&extras, &material_names).flat_map(|(_, key)| key);
    let mut object = valid_keys.reduce(|under, key| key.over(&under));
    for image in object.iter_mut().flat_map(Object::images_mut) {
        if let ImageRef::Path(path) = image {
            *path = resolve(file, path)?;
        }
    }
    for shader in object.iter_mut().flat_map(Object::shaders_mut) {
        if let ShaderRef::Path(path) = shader {
            *path = resolve(file, path)?;
        }
    }
    Ok(object)
}

/// A notice for each key that [`read_extras`], given the same arguments, skips as invalid.
pub fn check_extras(file: &str, json: &str, material: Option<&str>) -> Vec<String> {
    let (extras, material_names) =
        (serde_json::from_str(json).unwrap_or_default(), material.into_iter().collect());
    let faults = parse_keys(&extras, &material_names).filter_map(|(name, key)| Some((name, key.err()?)));
    faults.map(|(name, fault)| format!("{file}: `{name}` in its extras is ignored: {fault}")).collect()
}

/// Each of kagee's keys in `extras`, by name, as an object that has only that key.
fn parse_keys<'a>(
    extras: &'a Value,
    material_names: &'a HashSet<&str>,
) -> impl Iterator<Item = (&'a String, Result<Object>)> {
    let members = extras.as_object().into_iter().flatten();
    members
        .filter(|(name, value)| is_ours(name, value, material_names))
        .map(|(name, value)| (name, parse_key(name, value)))
}

fn parse_key(name: &str, value: &Value) -> Result<Object> {
    let json = Value::Object(Map::from_iter([(name.to_owned(), from_blender(name, value))]));
    let key = Object::deserialize(json).map_err(|error| Fault::new(error, ADVICE))?;
    key.check().map_err(|error| Fault::new(error, ADVICE))?;
    Ok(key)
}

fn is_ours(key: &str, value: &Value, material_names: &HashSet<&str>) -> bool {
    match (key, value) {
        // These describe a whole object, never a part of a model.
        ("animation" | "parts" | "sway_id" | "lamp", _) | (_, Value::Null) => false,
        ("expressions" | "visemes" | "gaze" | "blink" | "stance" | "springs", _) => false,
        (_, Value::String(text)) if text.is_empty() => false,
        ("position" | "rotation" | "scale", Value::Array(numbers)) => numbers.len() == 3,
        ("position" | "rotation", _) => false,
        ("scale", _) => value.is_number(),
        ("visible" | "opacity", _) => !value.is_array() && !value.is_object(),
        ("role" | "lightmap" | "sway", _) => value.is_string(),
        ("color" | "flash", _) => value.is_string() || linear_color(value).is_some(),
        // Converters note which of the file's own materials a mesh had.
        ("material", Value::String(name)) => !material_names.contains(name.as_str()),
        ("material", Value::Object(keys)) => {
            // Other engines name their own shaders there.
            let foreign =
                |shader: &Value| shader.as_str().is_none_or(|path| crate::kind::extension(path) != "wgsl");
            !keys.get("shader").is_some_and(foreign)
                && keys.keys().any(|key| Material::KEYS.contains(&key.as_str()))
        }
        ("material", _) => false,
        _ => Object::KEYS.contains(&key),
    }
}

/// About how many bytes a copy of the keys in `extras` adds to what every part has anyway.
pub(super) fn size(extras: &Value) -> usize {
    let keys =
        extras.as_object().into_iter().flatten().filter(|(key, _)| Object::KEYS.contains(&key.as_str()));
    keys.map(|(_, value)| 64 + value.to_string().len()).sum()
}

/// Blender writes booleans as 0 and 1, and colours as lists of linear floats.
fn from_blender(key: &str, value: &Value) -> Value {
    const SWITCHES: &[&str] =
        &["visible", "shadow_only", "double_sided", "follow_sun", "outline", "rim", "highlight"];
    match (value, value.as_f64(), linear_color(value)) {
        (_, Some(number @ (0.0 | 1.0)), _) if SWITCHES.contains(&key) => (number == 1.0).into(),
        (_, _, Some(color)) if matches!(key, "color" | "flash" | "emission" | "ramp") => {
            format!("#{:08x}", u32::from_be_bytes(color.to_srgba())).into()
        }
        (Value::Array(items), ..) => items.iter().map(|item| from_blender(key, item)).collect(),
        (Value::Object(keys), ..) => {
            keys.iter().map(|(key, item)| (key.clone(), from_blender(key, item))).collect()
        }
        _ => value.clone(),
    }
}

fn linear_color(value: &Value) -> Option<Color> {
    let channels = value.as_array().filter(|channels| matches!(channels.len(), 3 | 4))?;
    let mut color = Vec4::ONE;
    for (index, channel) in channels.iter().enumerate() {
        color[index] = channel.as_f64().filter(|channel| (0.0..=1.0).contains(channel))? as f32;
    }
    Some(Color(color))
}

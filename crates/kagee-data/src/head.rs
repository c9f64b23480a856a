//! What an anime head needs: brows that show through hair, and a face with a light of its own.

use crate::declaration::conditions::*;
use crate::error::require_direction;
use crate::{Casts, Color, Error, ImageRef, Model, Object, Part};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec3;
use wildmatch::WildMatch;

settings_table! {
    /// Draws some parts of a model where only the same model's hair hides them.
    pub struct ShowThrough(alias = "hair stencil", prefix = "show_through.", short_forms(ShowMethod, bool),) {
        /// Patterns for the parts that show through. By default, eyebrows and eyes are found by their usual names.
        parts: Vec<String>,
        /// Patterns for the parts that they show through. By default, hair is found by its usual names.
        through: Vec<String>,
        /// How the parts are drawn through the hair.
        method: ShowMethod = ShowMethod::Stencil,
        /// A colour that replaces the parts' own where they are drawn over the hair.
        color: Option<Color> => requires(&[MIXED_OVER_HAIR]),
        /// The opacity of the parts over the hair.
        opacity: f32 = 1.0 => range(0.0, 1.0).requires(&[MIXED_OVER_HAIR]),
        /// How far the parts' depth is moved towards the camera, in metres.
        distance: f32 = 0.1 => min(0.0).requires(&[DEPTH_OFFSET]),
        /// Whether the parts fade into the hair as the head turns away.
        fade: bool = false => requires(&[STENCILLED]),
        /// A mask for a model with one merged material: red texels show through, and green texels are hair. It applies
        /// to whatever `parts` matches, or to the whole model.
        mask: Option<ImageRef>,
    }
}

impl From<ShowMethod> for ShowThrough {
    fn from(method: ShowMethod) -> Self {
        Self { method, ..Self::default() }
    }
}

keyword! {
    /// How parts are drawn through hair.
    pub enum ShowMethod {
        /// The hair hides them.
        None,
        /// Their depth is moved towards the camera, so they show through anything that is close in front.
        Offset,
        /// The hair is not drawn where they are.
        Order,
        /// They are blended over the hair, with hard edges.
        #[default]
        Stencil,
        /// They are blended over the hair by their own alpha.
        Alpha,
    }
}

settings_table! {
    /// Shades a face as in anime: one clean shadow edge that turns with the light and ignores the face's small shapes.
    pub struct Face(prefix = "face.", short_forms(bool), validate = validate_face_light,) {
        /// Patterns for the face's parts. By default, they are found by their usual names.
        parts: Vec<String>,
        /// The direction of a key light for the face alone, in view space: x right, y up and z towards the camera. By
        /// default, the face follows the sun.
        light: Option<Vec3>,
        /// A threshold map for a light on the model's left. A texel gives the light's angle at which it falls into
        /// shade, from black (straight ahead) to white (straight behind). It is mirrored in U for the other side. By
        /// default, the face is shaded as an upright cylinder.
        shadow_map: Option<ImageRef>,
        /// How far the hair's shadow extends onto the face, in metres. 0 disables it.
        fringe: f32 = 0.018 => min(0.0),
    }
    internal {
        /// False for `face = false`.
        enabled: bool = true,
    }
}

fn validate_face_light(face: &Face) -> Result<(), Error> {
    face.light.map_or(Ok(()), |direction| require_direction(direction, "face.light"))
}

/// What a part is to `show_through` and `face`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeadPart {
    /// It shows through hair.
    pub shown: bool,
    /// It is hair.
    pub hair: bool,
    /// It is lit as the face.
    pub face: bool,
    /// It is only the texels that the mask gives to its role, or with no role, the rest.
    pub masked: bool,
}

/// Latin names match as whole words, and Japanese ones anywhere.
struct Usual {
    what: &'static str,
    /// The key that names it where the usual names do not.
    key: &'static str,
    /// Whether a part with these material, mesh and node names is one.
    claims: fn([&str; 3]) -> bool,
    words: &'static [&'static str],
    anywhere: &'static [&'static str],
}

const EYES: Usual = Usual {
    what: "brows or eyes",
    key: "show_through.parts",
    claims: is_eye,
    words: &[
        "brow", "eyebrow", "eye", "eyeline", "eyeliner", "eyelash", "eyelashe", "lash", "lashe", "iris",
        "pupil", "mayu", "mayuge",
    ],
    anywhere: &["眉", "まゆ", "マユ", "目", "瞳", "睫", "まつげ", "まつ毛"],
};
const HAIR: Usual = Usual {
    what: "hair",
    key: "show_through.through",
    claims: is_hair,
    words: &["hair", "bang", "fringe", "kami", "maegami"],
    anywhere: &["髪", "ヘア"],
};
const FACE: Usual = Usual {
    what: "the face",
    key: "face.parts",
    claims: is_face,
    words: &["face", "kao"],
    anywhere: &["顔"],
};

/// A material's name outranks its mesh's, and that its node's: `Eyebrows` on a mesh called `Hair` is a brow.
fn telling(names: [&str; 3]) -> Option<&str> {
    names.into_iter().find(|name| EYES.matches(name) || HAIR.matches(name))
}

fn is_eye(names: [&str; 3]) -> bool {
    telling(names).is_some_and(|name| EYES.matches(name))
}

/// VRoid paints the back of the head as `HairBack`, and that must hide.
fn is_hair(names: [&str; 3]) -> bool {
    telling(names).is_some_and(|name| !EYES.matches(name) && !name.contains("HairBack"))
}

fn is_face(names: [&str; 3]) -> bool {
    names.into_iter().any(|name| FACE.matches(name)) && !is_hair(names)
}

/// Splits at anything but a letter, and where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut last = ' ';
    for letter in name.chars() {
        if !letter.is_ascii_alphabetic() || last.is_ascii_lowercase() && letter.is_ascii_uppercase() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_ascii_alphabetic()) {
            word.push(letter.to_ascii_lowercase());
        }
        last = letter;
    }
    words
}

impl Usual {
    fn matches(&self, name: &str) -> bool {
        let known = |word: &String| {
            self.words.iter().any(|usual| word == usual || word.strip_suffix('s') == Some(usual))
        };
        words(name).iter().any(known) || self.anywhere.iter().any(|usual| name.contains(usual))
    }

    /// Which of `named` the patterns pick, or with none, the usual names. Each pattern must match something.
    fn pick(&self, patterns: &[String], named: &[[&str; 3]], model: &Model) -> Result<Vec<bool>, Error> {
        let unknown = |name: String| Error::Unknown { kind: "part", name, known: crate::part::names(model) };
        let mut picked: Vec<bool> =
            named.iter().map(|&names| patterns.is_empty() && (self.claims)(names)).collect();
        for pattern in patterns {
            let wild = WildMatch::new(&pattern.to_lowercase());
            let matches = |names: &[&str; 3]| {
                names.iter().any(|name| !name.is_empty() && wild.matches(&name.to_lowercase()))
            };
            if !named.iter().any(matches) {
                return Err(unknown(pattern.clone()));
            }
            picked.iter_mut().zip(named).for_each(|(picked, names)| *picked |= matches(names));
        }
        if picked.contains(&true) {
            Ok(picked)
        } else {
            Err(Error::Unusual { what: self.what, key: self.key, known: crate::part::names(model) })
        }
    }
}

/// Gives each part its role. A masked part becomes three: the rest, what shows, and the hair.
pub(crate) fn assign(model: &Model, object: &Object, parts: Vec<Part>) -> Result<Vec<Part>, Error> {
    let show = object.show_through.as_ref().filter(|show| show.method != ShowMethod::None);
    let face = object.face.as_ref().filter(|face| face.enabled);
    if show.is_none() && face.is_none() {
        return Ok(parts);
    }
    // Hidden parts count as matches too, so hiding the hair under a helmet is no error.
    let mut firsts = Vec::with_capacity(model.nodes.len());
    let mut named = Vec::new();
    for node in &model.nodes {
        firsts.push(named.len());
        named.extend(
            node.primitives
                .iter()
                .map(|primitive| [primitive.material_name.as_str(), &primitive.mesh_name, &node.name]),
        );
    }
    let none = || vec![false; named.len()];
    let masked = show.is_some_and(|show| show.mask.is_some());
    let (shown, hair) = match show {
        Some(show) if masked && show.parts.is_empty() => (vec![true; named.len()], none()),
        Some(show) if masked || show.method == ShowMethod::Offset => {
            let named_hair =
                (!show.through.is_empty()).then(|| HAIR.pick(&show.through, &named, model)).transpose()?;
            (
                EYES.pick(&show.parts, &named, model)?,
                named_hair.or_else(|| HAIR.pick(&[], &named, model).ok()).unwrap_or_else(none),
            )
        }
        Some(show) => (EYES.pick(&show.parts, &named, model)?, HAIR.pick(&show.through, &named, model)?),
        None => (none(), HAIR.pick(&[], &named, model).unwrap_or_else(|_| none())),
    };
    let faces = face.map_or(Ok(none()), |face| FACE.pick(&face.parts, &named, model))?;
    let mut assigned = Vec::with_capacity(parts.len());
    for mut part in parts {
        let index = firsts[part.node] + part.primitive;
        part.head = HeadPart {
            shown: shown[index],
            hair: hair[index] && !shown[index],
            face: faces[index],
            masked: masked && shown[index],
        };
        if part.head.masked {
            let copy = |head| Part { head, casts: Casts::None, ..part.clone() };
            assigned.extend([
                copy(part.head),
                copy(HeadPart { shown: false, hair: true, face: false, masked: true }),
            ]);
            part.head.shown = false;
        }
        assigned.push(part);
    }
    Ok(assigned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role(material: &str, mesh: &str) -> (bool, bool) {
        (is_eye([material, mesh, ""]), is_hair([material, mesh, ""]))
    }

    #[test]
    fn the_usual_names_are_known() {
        for name in [
            "F00_000_00_FaceBrow_00_FACE",
            "F00_000_00_FaceEyeline_00_FACE",
            "N00_000_00_EyeIris_00_EYE (Instance)",
            "Eyebrows",
            "eyelashes.001",
            "左眉毛",
            "まゆ",
            "mayu_L",
        ] {
            assert_eq!(role(name, "Hair"), (true, false), "{name}");
        }
        for name in ["F00_000_Hair_00_HAIR_01", "Hair_Brown", "frontHair2", "前髪", "kami01", "Bangs"] {
            assert_eq!(role(name, "Head"), (false, true), "{name}");
        }
    }

    #[test]
    fn english_names_match_only_as_whole_words() {
        for name in ["Brown", "Chair", "Eyelet", "Bangle", "Flash", "Okami", "F00_000_HairBack_00_HAIR"] {
            assert_eq!(role(name, "Body"), (false, false), "{name}");
        }
    }
}

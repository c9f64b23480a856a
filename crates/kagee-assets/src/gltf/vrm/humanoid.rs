//! The skeleton's bones, and the eyes.

use super::{Reader, entries, items, number, numbers, old_vector};
use glam::Vec3;
use kagee_data::avatar::{EyeDrive, EyeRange, Humanoid, LookAt};
use serde_json::Value;

/// Where the eyes are from the head, if the file does not say.
const EYES: Vec3 = Vec3::new(0.0, 0.06, 0.0);

impl Reader<'_> {
    pub(super) fn humanoid(&self, vrm: &Value) -> Humanoid {
        let bones = entries(&vrm["humanoid"]["humanBones"]);
        self.bones(bones.map(|(name, bone)| (name.as_str(), &bone["node"])).collect(), false)
    }

    pub(super) fn old_humanoid(&self, vrm: &Value) -> Humanoid {
        let bones = items(&vrm["humanoid"]["humanBones"]).iter();
        self.bones(bones.filter_map(|bone| Some((bone["bone"].as_str()?, &bone["node"]))).collect(), true)
    }

    /// A thumb's first two bones were renamed in 1.0, and some early 1.0 files have the old names.
    fn bones(&self, bones: Vec<(&str, &Value)>, old: bool) -> Humanoid {
        let old = old || bones.iter().any(|bone| bone.0.ends_with("ThumbIntermediate"));
        let name = |name: &str| match old {
            true => {
                name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
            }
            false => name.to_owned(),
        };
        Humanoid { bones: bones.iter().filter_map(|bone| Some((name(bone.0), self.node(bone.1)?))).collect() }
    }
}

pub(super) fn look_at(json: &Value) -> LookAt {
    let origin = numbers(&json["offsetFromHeadBone"], EYES.into()).into();
    eyes(origin, json["type"] == "expression", |direction| {
        let range = &json[format!("rangeMap{direction}")];
        (&range["inputMaxValue"], &range["outputScale"])
    })
}

/// A range's curve is taken to be straight, as 1.0 has it.
pub(super) fn old_look_at(json: &Value) -> LookAt {
    eyes(
        old_vector(&json["firstPersonBoneOffset"], EYES),
        json["lookAtTypeName"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("BlendShape")),
        |direction| {
            let range = &json[format!("lookAt{direction}")];
            (&range["xRange"], &range["yRange"])
        },
    )
}

fn eyes<'a>(origin: Vec3, by_expressions: bool, range: impl Fn(&str) -> (&'a Value, &'a Value)) -> LookAt {
    let (drive, most) = if by_expressions { (EyeDrive::Expressions, 1.0) } else { (EyeDrive::Bones, 10.0) };
    let [inner, outer, down, up] = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"]
        .map(range)
        .map(|(input, output)| EyeRange { input: number(input, 90.0), output: number(output, most) });
    LookAt { origin, drive, inner, outer, down, up }
}

//! The conditions that key declarations name. Each states what the renderer does: the scene tests render every key
//! on every kind of object and material, and fail where the two disagree.

#![expect(missing_docs, reason = "each condition is documented by its description")]

use super::{Condition, PartUsage, Subject};
use crate::animation::Repeat;
use crate::{Blend, Color, MToon, Mirror, Model, Primitive, Role, Shading, ShowMethod};
use glam::{Vec2, Vec3};

// Kinds of object.

pub const MESH: Condition =
    Condition::on_model("a shape or a model", |model| model.sprite.is_none() && model.map.is_none());
pub const SPRITE: Condition = Condition::on_model("a sprite", |model| model.sprite.is_some());
pub const SPRITE_OR_MAP: Condition =
    Condition::on_model("a sprite or a map", |model| model.sprite.is_some() || model.map.is_some());
pub const NOT_MAP: Condition =
    Condition::on_model("a shape, a model or a sprite", |model| model.map.is_none());
pub const NAMED_PARTS: Condition = Condition::on_model("a model with named parts", has_names);
pub const NAMED_PARTS_OR_MASK: Condition =
    Condition::on_object("a model with named parts, or a `mask`", |model, object| {
        has_names(model)
            || object.show_through.as_ref().is_some_and(|show_through| show_through.mask.is_some())
    });
pub const SEVERAL_PARTS: Condition = Condition::on_model("a model with several parts", |model| {
    model.nodes.iter().flat_map(|node| &node.primitives).nth(1).is_some()
});
pub const CLIPS: Condition =
    Condition::on_model("a model with clips or a sprite with several frames", |model| {
        !model.clips.is_empty()
    });
pub const HUMANOID: Condition =
    Condition::on_model("a humanoid model", |model| !model.avatar.humanoid.bones.is_empty());
pub const EXPRESSIONS: Condition =
    Condition::on_model("a model with expressions or morph targets", has_expressions);
pub const LOOK_AT: Condition =
    Condition::on_model("an avatar with look-at settings", |model| model.avatar.look_at.is_some());
pub const SPRING_BONES: Condition =
    Condition::on_model("an avatar with spring bones", |model| !model.avatar.springs.is_empty());

fn has_names(model: &Model) -> bool {
    let is_named =
        |primitive: &Primitive| !primitive.mesh_name.is_empty() || !primitive.material_name.is_empty();
    model.nodes.iter().any(|node| !node.name.is_empty() || node.primitives.iter().any(is_named))
}

fn has_expressions(model: &Model) -> bool {
    let mut primitives = model.nodes.iter().flat_map(|node| &node.primitives);
    !model.avatar.expressions.is_empty()
        || primitives.any(|primitive| !primitive.mesh.morph_targets.is_empty())
}

// Geometry.

pub const TRIANGLES: Condition =
    Condition::on_part("a mesh of triangles", |part| part.has_triangles()).undocumented();
pub const UVS: Condition =
    Condition::on_part("a mesh with UVs", |part| part.get_mesh().uvs.iter().any(|uvs| !uvs.is_empty()))
        .undocumented();
pub const VOLUME: Condition =
    Condition::on_part("a sprite or a mesh that is not flat", |part| part.is_quad() || !part.is_planar());
pub const FLAT_FACE: Condition = Condition::on_part("a mesh with a flat face", |part| part.has_flat_face());
pub const UNDEFORMED: Condition = Condition::on_part("a mesh with no skin or morph targets", |part| {
    !part.is_skinned() && part.get_mesh().morph_targets.is_empty()
});
pub const NO_SKELETON: Condition =
    Condition::on_part("a mesh that no skeleton moves", |part| !part.is_skinned() && !part.is_in_skeleton());
pub const UPWARD_FACES: Condition = Condition::on_usage("a surface that faces up, or a 2D scene", |usage| {
    usage.is_2d() || usage.test_part(|object, part| !part.is_quad() || object.rotation.is_some())
});

// The scene.

pub const SCENE_2D: Condition = Condition::on_usage("a 2D scene (`world.sort_axis`)", |usage| usage.is_2d());
pub const SCENE_3D: Condition = Condition::on_usage("a 3D scene", |usage| !usage.is_2d());
pub const DEPTH_TESTED: Condition = Condition::on_usage("a shape, a model or a 3D scene", |usage| {
    !usage.is_2d() || usage.test_part(|_, part| !part.is_quad())
});
pub const BLOOM: Condition = Condition::on_usage("`atmosphere.bloom`", |usage| {
    usage.environment.atmosphere.bloom.is_some_and(|bloom| bloom.strength > 0.0)
});

// An object's other keys.

pub const DRAWN: Condition = Condition::on_part("an object that is not `shadow_only`", |usage| {
    usage.part.keys.shadow_only != Some(true)
})
.undocumented();
pub const WHOLE_OBJECT: Condition = Condition::on_usage("the object's own table, not a part's", |usage| {
    !matches!(usage.subject, Subject::Part { is_parts_entry: true, .. })
});
pub const ACTOR: Condition = Condition::on_usage("`role = \"actor\"`", |usage| {
    usage.test_part(|object, _| object.role == Some(Role::Actor))
});
pub const DENT_RADIUS: Condition =
    Condition::on_part("a `dent_radius` above 0", |usage| usage.part.keys.dent_radius != Some(0.0));
pub const NO_PAINTED_SHADOW: Condition = Condition::on_part("an object with no `painted_shadow`", |usage| {
    usage.part.keys.painted_shadow.is_none()
});
pub const LIGHTMAP: Condition =
    Condition::on_part("a `lightmap`", |usage| usage.part.keys.lightmap.is_some());
pub const SWAY: Condition =
    Condition::on_usage("a `sway`", |usage| usage.test_part(|_, part| part.part.sways(usage.environment)));
pub const NO_LOOPING_CLIP: Condition =
    Condition::on_usage("a sprite that is not always playing a tag", |usage| {
        usage.test_part(|object, _| {
            object.animation.as_ref().is_none_or(|animation| animation.repeat == Repeat::Once)
        })
    });
pub const MIXED_OVER_HAIR: Condition = Condition::on_part("the method `stencil` or `alpha`", |usage| {
    matches!(get_show_method(usage), ShowMethod::Stencil | ShowMethod::Alpha)
});
pub const STENCILLED: Condition = Condition::on_part("the method `order`, `stencil` or `alpha`", |usage| {
    !matches!(get_show_method(usage), ShowMethod::None | ShowMethod::Offset)
});
pub const DEPTH_OFFSET: Condition =
    Condition::on_part("the method `offset`", |usage| get_show_method(usage) == ShowMethod::Offset);
pub const DISTORTION: Condition = Condition::on_part("a `distortion` above 0", |usage| {
    test_mirror(usage, |mirror| mirror.distortion > 0.0)
});
pub const RIPPLES: Condition = Condition::on_part("`distortion`, `foam`, `glints` or `cracks`", |usage| {
    test_mirror(usage, |mirror| mirror.distortion + mirror.foam + mirror.glints + mirror.cracks > 0.0)
});
pub const PLAIN_WHITE: Condition =
    Condition::on_usage("a surface with no colour or texture of its own", |usage| {
        usage.test_part(|object, part| {
            let is_painted = part.part.material.texture.is_some() || !part.get_mesh().colors.is_empty();
            !is_painted && (part.part.color * object.tint()).rgb() == Vec3::ONE
        })
    });

fn get_show_method(usage: &PartUsage) -> ShowMethod {
    usage.part.keys.show_through.as_ref().map_or(ShowMethod::None, |show_through| show_through.method)
}

fn test_mirror(usage: &PartUsage, test: fn(&Mirror) -> bool) -> bool {
    usage.part.keys.mirror.as_ref().is_some_and(test)
}

// Materials.

pub const OWN_SHADING: Condition = Condition::on_part("a surface with normals and no `lightmap`", |usage| {
    usage.part.material.shading.is_none_or(|shading| shading == usage.get_shading())
});
pub const TOON: Condition =
    Condition::on_part("toon shading, with no `lightmap`", |usage| usage.get_shading() == Shading::Toon);
pub const MTOON: Condition =
    Condition::on_part("MToon shading, with no `lightmap`", |usage| usage.get_shading() == Shading::Mtoon);
pub const LIT: Condition =
    Condition::on_usage("toon or MToon shading, a lamp, or a custom shader", |usage| {
        usage.test_part(|_, part| match part.part.material.shading {
            Some(Shading::Unlit) => false,
            _ => part.get_shading() != Shading::Unlit || usage.has_lamps || part.shader_uses("normal"),
        })
    });
pub const BUILTIN_LIGHTING: Condition =
    Condition::on_part("the built-in lighting, which a shader's `lighting` calls as `toon`", |usage| {
        usage.uses_builtin_lighting()
    })
    .undocumented();
pub const RAMP_READER: Condition =
    Condition::on_usage("toon shading, a lamp, or a shader that calls `ramp`", |usage| {
        usage.has_lamps
            || usage.test_part(|_, part| {
                part.get_shading() == Shading::Toon && part.uses_builtin_lighting()
                    || part.shader_uses("ramp")
            })
    });
pub const PALE: Condition = Condition::on_usage("a pale colour", |usage| {
    usage.test_part(|object, part| {
        part.shader_uses("albedo") || (part.part.color * object.tint()).rgb().min_element() > 0.35
    })
});
pub const EMISSIVE: Condition = Condition::on_part("`emission` or `emission_texture`", |usage| {
    usage.part.material.emission.is_some() || usage.part.material.emission_texture.is_some()
});
pub const SELECTABLE_BLEND: Condition =
    Condition::on_part("a shape or a model, unless it is `alpha`, `add` or `multiply`", |usage| {
        !usage.is_quad() || is_blended(usage)
    });
pub const CUTOUT: Condition =
    Condition::on_part("`blend = \"cutout\"`", |usage| usage.part.material.blend == Some(Blend::Cutout));
pub const BLENDED: Condition = Condition::on_part("a `blend` of `alpha`, `add` or `multiply`", is_blended);
pub const MESH_OR_ADDITIVE: Condition =
    Condition::on_part("a shape, a model, or a `blend` of `add` or `multiply`", |usage| {
        !usage.is_quad() || usage.part.material.blend != Some(Blend::Alpha)
    });
pub const SHADER: Condition = Condition::on_part("a `shader`", |usage| usage.part.material.shader.is_some());
pub const OUTLINE: Condition = Condition::on_part("an `outline`", |usage| {
    usage.part.material.outline.is_some_and(|outline| outline.width.amount() > 0.0)
});
pub const SHIFT_TEXTURE: Condition =
    Condition::on_part("a `shift_texture`", |usage| test_mtoon(usage, |mtoon| mtoon.shift_texture.is_some()));
pub const NORMAL_TEXTURE: Condition = Condition::on_part("a `normal_texture`", |usage| {
    test_mtoon(usage, |mtoon| mtoon.normal_texture.is_some())
});
pub const MATCAP: Condition =
    Condition::on_part("a `matcap`", |usage| test_mtoon(usage, |mtoon| mtoon.matcap.is_some()));
pub const RIM_COLOR: Condition = Condition::on_part("a `rim_color`", has_rim_color);
pub const RIM_OR_MATCAP: Condition = Condition::on_part("a `rim_color` or a `matcap`", |usage| {
    has_rim_color(usage) || test_mtoon(usage, |mtoon| mtoon.matcap.is_some())
});
pub const UV_ANIMATION: Condition = Condition::on_part("`scroll` or `spin`", |usage| {
    test_mtoon(usage, |mtoon| {
        mtoon.scroll.unwrap_or_default() != Vec2::ZERO || mtoon.spin.unwrap_or_default() != 0.0
    })
});
pub const TEXTURED: Condition = Condition::on_part("a texture, or a shader that reads UVs", |usage| {
    let material = &usage.part.material;
    usage.is_quad()
        || material.texture.is_some()
        || material.emission_texture.is_some()
        || test_mtoon(usage, |mtoon| mtoon.textures().iter().any(|texture| texture.is_some()))
        || usage.shader_uses("uv")
        || usage.shader_uses("uv2")
});

fn is_blended(usage: &PartUsage) -> bool {
    matches!(usage.part.material.blend, Some(Blend::Alpha | Blend::Add | Blend::Multiply))
}

fn test_mtoon(usage: &PartUsage, test: fn(&MToon) -> bool) -> bool {
    usage.part.material.mtoon.as_deref().is_some_and(test)
}

/// An avatar's expressions can add a rim colour.
fn has_rim_color(usage: &PartUsage) -> bool {
    !usage.model.avatar.materials.is_empty()
        || test_mtoon(usage, |mtoon| mtoon.rim_color.unwrap_or(Color::BLACK).rgb() != Vec3::ZERO)
}

// Effects.

pub const WEATHER: Condition = Condition::on_effect_layer("weather (`reach`)", |layer| layer.reach.is_some());
pub const NOT_WEATHER: Condition =
    Condition::on_effect_layer("an effect that is not weather (`reach`)", |layer| layer.reach.is_none());
pub const BURST: Condition =
    Condition::on_effect_layer("an effect that does not `repeat`", |layer| layer.repeat != Some(true));
pub const PARTICLE_SPRITE: Condition =
    Condition::on_effect_layer("a `sprite`", |layer| layer.sprite.is_some());
pub const PARTICLE_DISC: Condition =
    Condition::on_effect_layer("particles with no `sprite`", |layer| layer.sprite.is_none());

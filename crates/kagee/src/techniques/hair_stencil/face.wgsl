// Face shading, and the fringe's shadow. See `mod.rs`.
#if FACE || FRINGE_OFFSET
// The direction in which the face's light travels: its own, which is relative to the camera, or else the sun's.
fn get_face_light_direction(address: u32) -> vec3f {
    let view_direction = unpack4x8snorm(load_texel(address + INSTANCE_FACE + 1u).z).xyz;
    let world_direction = mat3x3(frame.right, frame.up, cross(frame.right, frame.up)) * view_direction;
    return normalize(select(world_direction, -frame.to_sun, all(view_direction == vec3(0.0))));
}
#endif

#if FRINGE_OFFSET
// Offsets hair in the screen plane along the light, always somewhat downward, and keeps its depth.
#implements project
fn offset_fringe(clip: ptr<function, vec4f>, vertex: Vertex) {
    let light = get_face_light_direction(vertex.address);
    let direction = frame.right * dot(light, frame.right) + frame.up * min(dot(light, frame.up), -0.8);
    let position = vertex.position + direction * load_floats(vertex.address + INSTANCE_FACE).w;
    *clip = frame.clip_from_world * vec4(position, 1.0);
}
#endif

#if FACE
// The azimuths of this point (xy) and of the light (zw) about the head's up axis, each as (cosine, sine).
// Ignoring elevation keeps the nose and the cheeks from shading the face.
#varying face_azimuths: vec4f
#binding primitive face_map: texture_2d<f32>
#binding primitive face_map_sampler: sampler

#implements vertex_output
fn write_face_azimuths(out: ptr<function, Varyings>, vertex: Vertex) {
    let axes = load_texel(vertex.address + INSTANCE_FACE + 1u);
    let forward = normalize(vertex.world_from_mesh * unpack4x8snorm(axes.x).xyz);
    let left = normalize(cross(vertex.world_from_mesh * unpack4x8snorm(axes.y).xyz, forward));
    let outward = vertex.world_from_mesh * (vertex.mesh_position - load_floats(vertex.address + INSTANCE_FACE).xyz);
    let to_light = -get_face_light_direction(vertex.address);
    // A light from straight above counts as one from the front.
    let light = vec2(dot(to_light, forward), dot(to_light, left));
    let light_azimuth = normalize(light + vec2(max(0.3 - length(light), 0.0), 0.0));
    (*out).face_azimuths = vec4(dot(outward, forward), dot(outward, left), light_azimuth);
}

// Replaces the normal with one whose dot product with the sun is the face's own N·L, so any shading model works.
#implements geometry
fn override_face_normal(fragment: ptr<function, Fragment>, in: Varyings) {
    let azimuths = in.face_azimuths;
#if FRINGE_SHADOW
    let n_dot_l = -0.9;
#endif
#if FACE_MAP && !FRINGE_SHADOW
    let uv = (*fragment).point.uvs.xy;
    let threshold = textureSample(face_map, face_map_sampler, vec2(select(1.0 - uv.x, uv.x, azimuths.w >= 0.0), uv.y)).r;
    let n_dot_l = clamp(0.1 + (threshold - acos(clamp(azimuths.z, -1.0, 1.0)) / 3.14159265) * 16.0, -0.9, 0.9);
#endif
#if !FACE_MAP && !FRINGE_SHADOW
    // Steeper than a cylinder's, so that the half tones are a thin band and the lit side is flat.
    let n_dot_l = clamp(dot(normalize(azimuths.xy + vec2(1e-9, 0.0)), azimuths.zw) * 3.0 + 0.3, -0.9, 0.9);
#endif
    let normal = (*fragment).point.normal;
    let tangent = normalize(normal - frame.to_sun * dot(normal, frame.to_sun) + 1e-5);
    (*fragment).point.normal = frame.to_sun * n_dot_l + tangent * sqrt(1.0 - n_dot_l * n_dot_l);
}
#endif

// A toon-shaded face is turned from the sun instead, which gives it its ramp's dark tone.
#if FRINGE_SHADOW && !FACE || FRINGE_SHADOW && !TOON
#implements light
fn apply_fringe_shadow(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).light.coverage = 1.0;
    (*fragment).light.shadow = min((*fragment).light.shadow, frame.shadow_color);
}
#endif

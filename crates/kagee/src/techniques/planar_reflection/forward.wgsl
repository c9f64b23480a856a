// The planar reflection stages of the forward program. A reflector that is itself reflected is a plain surface.
#if REFLECTED
#import techniques/planar_reflection/fade.wgsl

#implements opacity
fn fade_reflected_surface(fragment: ptr<function, Fragment>, in: Varyings) {
    var alpha = (*fragment).alpha;
    apply_reflection_fade(&alpha, in.position);
    (*fragment).alpha = alpha;
}
#endif

#if REFLECTED_GROUND && NORMALS
// The distance that a floor extends behind a wall mirror, in pixels.
const FLOOR_EXTENSION = 8.0;

// A floor that is clipped exactly at a mirror leaves empty texels along their edge, which filtering would show as a
// seam. A depth bias moves the oblique near plane back for it. Ground that is parallel to the mirror gets none.
#implements project
fn extend_reflected_floor(clip: ptr<function, vec4f>, vertex: Vertex) {
    let rows = transpose(frame.clip_from_world);
    // The reflector's normal, in units of clip-space depth for each metre.
    let depth_gradient = (rows[3] - rows[2]).xyz;
    let steepness = 1.0 - abs(dot(normalize_or_zero(vertex.normal), normalize(depth_gradient)));
    (*clip).z -= (*clip).w * frame.metres_per_pixel * FLOOR_EXTENSION * length(depth_gradient) * steepness * steepness;
}
#endif

#if REFLECTOR || REFLECTOR_FACE_COLOR
#binding primitive reflector: ReflectorUniform
#endif

#if REFLECTOR_PARTIAL && !REFLECTED || REFLECTOR_FACE_COLOR
#binding primitive reflector_faces: ReflectorFacesUniform
#varying reflector_mesh_position: vec3f
#if REFLECTOR_FACE_COLOR
#varying flat reflector_color: vec3f
#endif

#implements vertex_output
fn write_reflector_face_varyings(out: ptr<function, Varyings>, vertex: Vertex) {
    (*out).reflector_mesh_position = vertex.mesh_position;
#if REFLECTOR_FACE_COLOR
    (*out).reflector_color = select(vec3(1.0), reflector.color.rgb, all(vertex.tint.rgb == vec3(1.0)));
#endif
}

fn is_on_reflective_face(mesh_position: vec3f) -> bool {
    let normal = normalize_or_zero(cross(dpdx(mesh_position), dpdy(mesh_position)));
    var is_on_face = false;
    for (var i = 0u; i < reflector_faces.plane_count; i++) {
        let plane = reflector_faces.planes[i];
        is_on_face |= abs(dot(plane, vec4(mesh_position, 1.0))) < reflector_faces.tolerance && abs(dot(plane.xyz, normal)) > 0.9;
    }
    return is_on_face;
}
#endif

#if REFLECTOR_FACE_COLOR
#implements surface
fn apply_reflector_face_color(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).surface.albedo *= select(vec3(1.0), in.reflector_color, is_on_reflective_face(in.reflector_mesh_position));
}
#endif

#if REFLECTOR && !REFLECTED
#import techniques/planar_reflection/surface.wgsl

#binding view reflection_atlas: texture_2d<f32>
#binding view reflection_views: ReflectionViewsUniform

var<private> reflector_sample: ReflectorSample;
var<private> reflector_normal: vec3f;
var<private> reflection_view: ReflectionViewUniform;

#if VERTEX_HOOK
// Planes are found on the CPU, so they are matched with the position before the custom vertex shader.
#varying reflector_position: vec3f

#implements vertex_output
fn write_reflector_position(out: ptr<function, Varyings>, vertex: Vertex) {
    (*out).reflector_position = vertex.rest_position;
}
#endif

fn get_reflector_position(in: Varyings) -> vec3f {
#if VERTEX_HOOK
    return in.reflector_position;
#else
    return in.position;
#endif
}

// Returns the view of the plane that `position` lies on, or one with a weight of 0.
fn find_reflection_view(position: vec3f, normal: vec3f) -> ReflectionViewUniform {
    var view = reflection_views.views[0];
    view.weight = 0.0;
    view.shore_channel = NO_SHORE_CHANNEL;
    // Must match `get_coplanar_tolerance` in `planes.rs`.
    var min_distance = 0.002 + length(position) * 1e-4;
#if MULTIPLE_REFLECTIONS
    for (var i = 0u; i < frame.reflection.view_count; i++)
#else
    const i = 0u;
    if frame.reflection.view_count > 0u
#endif
    {
        let plane = reflection_views.views[i].plane;
        let plane_distance = abs(dot(plane, vec4(position, 1.0)));
        if plane_distance < min_distance && dot(plane.xyz, normal) > 0.995 {
            min_distance = plane_distance;
            view = reflection_views.views[i];
        }
    }
    return view;
}

#implements surface
fn apply_reflector_surface(fragment: ptr<function, Fragment>, in: Varyings) {
    let position = get_reflector_position(in);
    reflector_normal = get_facet_normal(position);
    reflection_view = find_reflection_view(position, reflector_normal);
    let albedo = (*fragment).surface.albedo;
    reflector_sample = sample_reflector(albedo, position, reflector_normal, (*fragment).point.uvs.xy, reflection_view.shore_channel);
#if REFLECTOR_PARTIAL
    if !is_on_reflective_face(in.reflector_mesh_position) {
        reflector_sample = ReflectorSample(albedo, vec3(0.0), 0.0);
    }
#endif
    (*fragment).surface.albedo = reflector_sample.albedo;
}

fn sample_reflection(view: ReflectionViewUniform, position: vec3f) -> vec4f {
    let clip = frame.clip_from_world * vec4(position, 1.0);
    // Clamping to the view's tile keeps a distorted lookup out of other planes' tiles.
    let uv = clamp(clip.xy / clip.w * view.uv_from_ndc.xy + view.uv_from_ndc.zw, view.uv_bounds.xy, view.uv_bounds.zw);
    return textureSampleLevel(reflection_atlas, reflection_sampler, uv, 0.0);
}

#implements reflection
fn apply_planar_reflection(fragment: ptr<function, Fragment>, in: Varyings) {
    let position = get_reflector_position(in);
    let view = reflection_view;
    let grazing = 1.0 - saturate(dot(reflector_normal, get_view_direction(position)));
    let strength = view.weight * reflector.strength * reflector_sample.reflectivity * mix(1.0, grazing * grazing, reflector.fresnel);
    let centre = position + reflector_sample.distortion;
    var reflection = sample_reflection(view, centre);
#if REFLECTOR_BLUR
    let a = (frame.right + frame.up * 0.5) * reflector.blur * 0.4;
    let b = (frame.up - frame.right * 0.5) * reflector.blur * 0.4;
    reflection = (reflection + sample_reflection(view, centre + a) + sample_reflection(view, centre - a)
        + sample_reflection(view, centre + b) + sample_reflection(view, centre - b)) / 5.0;
#endif
    (*fragment).color = (*fragment).color * (1.0 - strength * reflection.a) + strength * reflection.rgb;
}
#endif

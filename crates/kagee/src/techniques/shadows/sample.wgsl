// Cascade selection, and sampling of the blurred shadow layers.
//
// A software rasteriser executes both sides of every `if`, but exits a loop once no pixel needs it. Taps that
// most pixels can skip are therefore written as loop iterations.
#import techniques/shadows/projection.wgsl

#binding view shadow_layers: texture_2d_array<f32>
#binding view shadow_sampler: sampler

// The penumbra width of mip level 0, in texels. It doubles with each level. Must match `blur.rs`.
const PENUMBRA_TEXELS = 2.5;

// Indices of `frame.shadows.layers`. Must match `ShadowLayer` in `layer.rs`.
const LAYER_LOW = 0u;
const LAYER_HIGH = 1u;
const LAYER_TRANSLUCENT = 2u;
const LAYER_SCENERY = 3u;
const LAYER_PAINTED = 4u;

struct ShadowLookup {
    uv: vec2f,
    height: f32,
    // In metres.
    texel_size: f32,
    // Falls from 1 to 0 at the border of the last cascade.
    border_fade: f32,
}

fn select_cascade(shadow_coord: vec3f, cascades: array<vec4f, 4>) -> ShadowLookup {
#if SHADOW_CASCADES
    var out = ShadowLookup(vec2(0.0), shadow_coord.z, 1.0, 0.0);
    for (var i = frame.shadows.cascade_count; i > 0u; i--) {
        let cascade = cascades[i - 1u];
        let uv = shadow_coord.xy * cascade.z + cascade.xy;
        let border_distance = 0.5 - frame.shadows.cascade_margin - max(abs(uv.x - 0.5), abs(uv.y - 0.5));
        if border_distance > 0.0 {
            let border_fade = max(out.border_fade, saturate(border_distance * 200.0));
            out = ShadowLookup(get_shadow_map_uv(uv, i - 1u), shadow_coord.z, cascade.w, border_fade);
        }
    }
    return out;
#else
    // The origin of shadow coordinates is the corner of the first cascade.
    return ShadowLookup(shadow_coord.xy * cascades[0].z, shadow_coord.z, cascades[0].w, 1.0);
#endif
}

// Returns (coverage, coverage × height).
fn sample_shadow_layer(layer: vec4f, uv: vec2f, mip_level: f32) -> vec2f {
    return textureSampleLevel(shadow_layers, shadow_sampler, uv, i32(layer.x), mip_level).rg;
}

// The mean height of the casters in `tap` above `receiver_height`.
fn get_caster_distance(tap: vec2f, receiver_height: f32) -> f32 {
    return tap.g / max(tap.r, 1e-6) - receiver_height;
}

// The coverage of `tap`, or 0 if its casters are not above the receiver. `slope_bias` is the receiver's own rise
// across the tap; the rest of the bias covers the precision of half floats.
fn get_coverage_above(tap: vec2f, receiver_height: f32, slope_bias: f32) -> f32 {
    let bias = slope_bias + 0.002 * frame.shadows.scene_scale + receiver_height * 0.003;
    return tap.r * saturate((get_caster_distance(tap, receiver_height) - bias) / bias);
}

fn sample_soft_shadow(layer: vec4f, lookup: ShadowLookup, receiver_height: f32, slope: f32) -> f32 {
    let min_penumbra = lookup.texel_size * PENUMBRA_TEXELS;
    let blur = frame.shadows.blur;
#if SHADOW_SPREAD
    // A coarse mip level estimates the caster distance, which selects the level with the correct penumbra.
    // Most points have no caster nearby, and exit after the first tap.
    let spread = frame.shadows.spread;
    let max_spread = frame.shadows.max_spread;
    var penumbra = layer.y;
    var tap = vec2(0.0);
    // The count is not a constant, so that the compiler does not unroll the loop.
#if SHADOW_WIDE_SPREAD
    var estimate_count = 2.0 * sign(spread);
#else
    var estimate_count = sign(spread);
#endif
    loop {
        penumbra = max(penumbra, min_penumbra);
        let mip_level = log2(penumbra / min_penumbra);
        tap = sample_shadow_layer(layer, lookup.uv, select(mip_level, ceil(mip_level - 0.4), estimate_count > 0.0));
        if estimate_count <= 0.0 || tap.r <= 0.0 {
            break;
        }
        penumbra = blur + clamp(get_caster_distance(tap, receiver_height) * spread, 0.0, max_spread);
        estimate_count -= 1.0;
    }
#else
    let penumbra = max(blur, min_penumbra);
    let tap = sample_shadow_layer(layer, lookup.uv, log2(penumbra / min_penumbra));
#endif
    return get_coverage_above(tap, receiver_height, 0.3 * penumbra * slope);
}

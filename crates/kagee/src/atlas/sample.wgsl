// Samples a frame of the atlas. The filter is a box as wide as the pixel, so texels stay square and sharp at
// any scale: it blends only where a pixel covers two of them.
#import pipeline/frame.wgsl

#binding primitive atlas: texture_2d<f32>
#binding primitive atlas_sampler: sampler

// Must match `SpriteFlags`.
const SPRITE_FLIP_X = 1u;
const SPRITE_FLIP_Y = 2u;
const SPRITE_FLIP_DIAGONAL = 4u;
const SPRITE_TILE = 8u;
const SPRITE_LINEAR = 16u;
const SPRITE_ANIMATED_VERTICES = 256u;
const ATLAS_MAX_MIP_LEVEL = 3.0;

// x: the frame's corner in the atlas. y: its size. z: packed heights, or a tile's parallax. w: flags.
var<private> current_sprite: vec4u;
// Under PIXEL_GRID: the screen positions of the sprite's top left corner and of the current fragment.
var<private> sprite_corner_pixel: vec2f;
var<private> sprite_fragment_pixel: vec2f;

struct AtlasLookup {
    // In texels from the frame's corner, and its screen-space derivatives.
    position: vec2f,
    derivatives: mat2x2f,
    filter_size: vec2f,
    mip_level: f32,
}

fn unpack_u16_pair(word: u32) -> vec2u {
    return vec2(word & 0xffffu, word >> 16u);
}

// The offset from this fragment to the centre of its virtual pixel. Each sprite has its own grid of virtual
// pixels, aligned to a screen pixel, so it keeps its shape and still moves in steps of one screen pixel.
fn get_virtual_pixel_offset() -> vec2f {
    let centre = (floor((sprite_fragment_pixel - round(sprite_corner_pixel + 0.01)) / frame.pixel_scale) + 0.5) * frame.pixel_scale;
    return centre + sprite_corner_pixel - sprite_fragment_pixel;
}

fn get_texels_per_pixel(derivatives: mat2x2f) -> vec2f {
    return sqrt(derivatives[0] * derivatives[0] + derivatives[1] * derivatives[1]);
}

fn create_atlas_lookup(position: vec2f) -> AtlasLookup {
    var out = AtlasLookup(position, mat2x2(dpdx(position), dpdy(position)), vec2(0.0), 0.0);
    var span = get_texels_per_pixel(out.derivatives);
    out.filter_size = select(span, max(span, vec2(1.0)), (current_sprite.w & SPRITE_LINEAR) != 0u);
#if PIXEL_GRID
    out.position += out.derivatives * get_virtual_pixel_offset() + 1e-3;
    span *= frame.pixel_scale;
    out.filter_size = vec2(0.0);
#endif
    out.filter_size = max(out.filter_size, vec2(1e-4));
    // The exponent of a float is its base-2 logarithm, rounded down.
    out.mip_level = f32(bitcast<u32>(clamp(max(span.x, span.y) * 1.32, 1.0, exp2(ATLAS_MAX_MIP_LEVEL))) >> 23u) - 127.0;
    return out;
}

// Returns sRGB with straight alpha.
fn sample_atlas(lookup: AtlasLookup, position: vec2f) -> vec4f {
    let size = vec2f(vec2i(unpack_u16_pair(current_sprite.y)));
    let scale = bitcast<f32>((127 - i32(lookup.mip_level)) << 23u);
    let last = floor((size - 1.0) * scale);
    let corner = vec2f(vec2i(unpack_u16_pair(current_sprite.x))) * scale;
#if PIXEL_GRID
    let color = textureLoad(atlas, vec2i(corner + clamp(position * scale, vec2(0.0), last)), i32(lookup.mip_level));
#else
    // One bilinear tap, offset so that its four weights equal those of the box filter.
    let first = floor(position * scale - 0.5);
    let weights = saturate((position * scale - first - 1.0) / min(lookup.filter_size * scale, vec2(1.0)) + 0.5);
    let tap = corner + clamp(first + weights, vec2(0.0), last) + 0.5;
    let color = textureSampleLevel(atlas, atlas_sampler, tap / (vec2f(textureDimensions(atlas)) * scale), lookup.mip_level);
#endif
    let coverage = saturate(min(position, size - position) / lookup.filter_size + 0.5);
    // See `premultiply_texel` in `page.rs`.
    let weight = max(color.a, 4.0 / 255.0);
    return vec4(color.rgb * (1.0 / weight), color.a * select(coverage.x * coverage.y, 1.0, (current_sprite.w & SPRITE_TILE) != 0u));
}

// The frame's alpha, dilated by `radius` texels. Diagonal taps are shorter, so that an outline one texel wide
// has square corners and a wider one has round corners.
fn sample_dilated_alpha(lookup: AtlasLookup, radius: vec2f) -> f32 {
    let diagonal = max(radius * 0.75, min(radius, vec2(1.0)));
    var alpha = 0.0;
    for (var i = 0; i < 9; i++) {
        let direction = vec2f(vec2(i % 3, i / 3)) - 1.0;
        let offset = direction * select(radius, diagonal, direction.x * direction.y != 0.0);
        alpha = max(alpha, sample_atlas(lookup, lookup.position + offset).a);
#if WIDE_OUTLINE
        alpha = max(alpha, sample_atlas(lookup, lookup.position + offset * 0.5).a);
#endif
    }
    return alpha;
}

fn convert_pixels_to_texels(lookup: AtlasLookup, pixels: f32) -> vec2f {
    return get_texels_per_pixel(lookup.derivatives) * pixels * frame.pixel_scale;
}

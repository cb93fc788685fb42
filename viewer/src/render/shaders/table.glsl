// A billiard table from above. `floor_shape` holds half the size of its bed and the height of the
// balls' centres, `tint` the colour of its cloth, and `mode.y` the width of cushion and rail.
const float CUSHION = 0.3;
const vec3 WOOD = vec3(0.36, 0.20, 0.11), IVORY = vec3(0.92, 0.88, 0.76);

#ifdef VERTEX
in vec2 corner;
out vec2 place;

void main() {
    place = bounds.xy + corner * (floor_shape.xy + 2.0 * mode.y);
    gl_Position = project(vec3(place, 0.0));
}
#else
in vec2 place;

// How much of a pixel is inside an outline, at a signed distance from it in widths of the rail.
float inside(float apart) { return clamp(0.5 - apart * mode.y * camera.z, 0.0, 1.0); }

// Everything is in widths of the rail, from the middle of the table.
void main() {
    vec2 at = (place - bounds.xy) / mode.y, bed = floor_shape.xy / mode.y, past = abs(at) - bed;
    float beyond = max(past.x, past.y);
    float outside = length(max(past - 0.4, 0.0)) - 0.6;

    vec3 cloth = tint.rgb * (1.12 - 0.2 * dot(at / bed, at / bed));
    float shade = mix(0.55, 1.0, sunlight(vec3(place, -floor_shape.z))) * (1.0 - 0.4 * exp(min(9.0 * beyond, 0.0)));
    vec3 cushion = tint.rgb * mix(1.05, 0.62, clamp(beyond / CUSHION, 0.0, 1.0));

    // Along the rail and across it.
    vec2 rail = past.x > past.y ? at.yx : at;
    float grain = sin(60.0 * rail.y + 3.0 * sin(0.9 * rail.x + 5.0 * rail.y)) + sin(23.0 * rail.y + 0.6 * rail.x);
    vec3 wood = WOOD * (1.0 + 0.035 * grain) * (1.0 - 0.45 * exp(min(9.0 * outside, 0.0)));
    wood *= 1.0 + 0.35 * exp(min(25.0 * (CUSHION - beyond), 0.0));
    // The sights divide the short side into four, and the long side into parts of about that length.
    float side = past.x > past.y ? bed.y : bed.x, spacing = side / floor(2.0 * side / min(bed.x, bed.y) + 0.5);
    vec2 to_sight = abs(vec2((fract(rail.x / spacing + 0.5) - 0.5) * spacing, beyond - 0.62));
    float sight = inside(0.7 * (to_sight.x + to_sight.y - 0.085)) * step(abs(rail.x), side - 0.5 * spacing);

    vec3 color = mix(mix(wood, IVORY, sight), cushion, inside(beyond - CUSHION));
    color = mix(color, cloth * shade, inside(beyond));
    float shadow = 0.55 * (1.0 - smoothstep(0.0, 0.9, outside));
    pixel = mix(vec4(0.0, 0.0, 0.0, shadow), vec4(color, 1.0), inside(outside));
}
#endif

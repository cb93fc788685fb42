// The sky, and the floor in front of it.
const float NIGHT = 0.0, STARS = 1.0, BLACK = 2.0, DAY = 3.0, SUNSET = 4.0;
const float NO_FLOOR = 0.0, ROUND_FLOOR = 2.0;

#ifdef VERTEX
in vec2 corner;
out vec2 place;

void main() {
    place = 0.5 * corner * vec2(camera.x, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
in vec2 place;

vec3 hash(vec3 cell) {
    uvec3 bits = uvec3(ivec3(cell) + 4096) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint seed = bits.x ^ (bits.y >> 3u) ^ (bits.y << 11u) ^ (bits.z >> 7u) ^ (bits.z << 5u);
    seed = (seed ^ (seed >> 15u)) * 0x2c1b3c6du;
    seed = (seed ^ (seed >> 13u)) * 0x297a2d39u;
    return vec3(uvec3(seed >> 22u, seed >> 12u, seed >> 2u) & 1023u) / 1024.0;
}

// Each cell of a grid may hold a star, which shows if the unit sphere passes through it.
vec3 stars(vec3 ray) {
    vec3 cell = floor(ray * 90.0), random = hash(cell);
    float apart = length(normalize(cell + 0.25 + 0.5 * random) - ray) * 1300.0;
    float brightness = pow(fract(random.x * 37.0 + random.y * 11.0), 14.0);
    return mix(vec3(1.0, 0.85, 0.7), vec3(0.7, 0.82, 1.0), random.z) * 0.7 * brightness * exp(-apart * apart);
}

vec3 sky(vec3 ray) {
    float up = smoothstep(-0.45, 0.45, ray.y), to_sun = max(dot(ray, sun.xyz), 0.0);
    vec3 sunshine = light.rgb * (0.25 * pow(to_sun, 12.0) + smoothstep(0.9993, 0.9996, to_sun));
    if (mode.x == NIGHT) return mix(vec3(0.085, 0.10, 0.15), vec3(0.025, 0.03, 0.055), smoothstep(0.0, 1.1, length(place)));
    if (mode.x == STARS) {
        float band = dot(ray, vec3(0.45, 0.85, -0.27));
        return vec3(0.012, 0.015, 0.03) + vec3(0.035, 0.03, 0.055) * exp(-18.0 * band * band) + stars(ray);
    }
    if (mode.x == DAY) return mix(vec3(0.86, 0.90, 0.94), vec3(0.36, 0.58, 0.90), up) + sunshine;
    if (mode.x == SUNSET) {
        vec3 low = mix(vec3(0.16, 0.10, 0.20), vec3(0.93, 0.52, 0.33), smoothstep(0.0, 0.4, up));
        return mix(low, vec3(0.17, 0.18, 0.40), smoothstep(0.35, 0.9, up)) + sunshine;
    }
    return vec3(mode.x == BLACK ? 0.0 : 1.0);
}

// How much of the floor is at a point, given from the floor's centre along its two sides.
float floor_coverage(vec2 at, vec2 half_size) {
    float edge = floor_shape.w == ROUND_FLOOR ? length(at / half_size) : max(abs(at.x) / half_size.x, abs(at.y) / half_size.y);
    return camera.y > 0.0 && floor_shape.w == ROUND_FLOOR ? 1.0 - smoothstep(0.6, 1.4, edge) : step(edge, 1.0);
}

void main() {
    vec3 ray = to_scene(normalize(vec3(place, -1.65)));
    vec3 color = sky(ray);
    if (floor_shape.w != NO_FLOOR) {
        vec3 at = vec3(place, -floor_shape.z);
        float share = floor_coverage(at.xy - bounds.xy, floor_shape.xy);
        if (camera.y > 0.0) {
            vec3 eye = to_scene(vec3(0.0, 0.0, 1.0 / camera.y));
            float height = eye.y - bounds.y + floor_shape.y;
            at = eye - ray * height / min(ray.y, -1e-6);
            share = height > 0.0 ? floor_coverage(at.xz - bounds.xz, floor_shape.xz) : 0.0;
        }
        if (share > 0.0) color = mix(color, tint.rgb * mix(0.6, 1.0, sunlight(at)), share);
    }
    // Dither hides the bands of a dark gradient.
    float dither = mode.x < BLACK ? fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5 : 0.0;
    pixel = vec4(color + dither / 255.0, 1.0);
}
#endif

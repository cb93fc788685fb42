// Scene space has the world's axes, the camera's target as origin and its span as unit.
uniform mat4 view_from_scene;
uniform mat4 shadow_from_scene;
// Aspect, 1 / distance of the eye (0 without perspective), height in pixels, pixels a point.
uniform vec4 camera;
// Towards the sun, and 0 without shadow maps, or else 1 plus the share of the light that walls stop.
uniform vec4 sun;
// The sun's colour, and the brightness of one glowing body.
uniform vec4 light;
// The centre and the radius of the scene.
uniform vec4 bounds;
// Half the size of the floor, and its kind.
uniform vec4 floor_shape;
uniform vec4 tint;
// The variant of the shader in x, and its parameters.
uniform vec4 mode;

const float NEAR = 0.002;

vec3 to_view(vec3 scene) { return mat3(view_from_scene) * scene; }
vec3 to_scene(vec3 view) { return view * mat3(view_from_scene); }
float perspective_divisor(vec3 view) { return 1.0 - view.z * camera.y; }

vec4 project(vec3 view) {
    float w = perspective_divisor(view);
    return vec4(2.0 * view.x / camera.x, 2.0 * view.y, w - 2.0 * NEAR, w);
}

// Depth has no far limit, and is finest around the target.
float depth_of(vec3 view) { return 0.5 - 0.5 * view.z / (1.0 + abs(view.z)); }

vec3 view_ray(vec3 view) { return normalize(vec3(view.xy * camera.y, -perspective_divisor(view))); }
vec3 to_linear(vec3 color) { return color * color; }
vec3 to_display(vec3 color) { return sqrt(max(color, 0.0)); }

#ifdef FRAGMENT
uniform sampler2D first;
uniform sampler2D second;
out vec4 pixel;

float unshaded(sampler2D map, vec3 at) {
    vec2 size = vec2(textureSize(map, 0));
    vec2 weight = fract(at.xy * size - 0.5);
    vec4 nearest = vec4(
        texture(map, at.xy + vec2(-0.5, -0.5) / size).r, texture(map, at.xy + vec2(0.5, -0.5) / size).r,
        texture(map, at.xy + vec2(-0.5, 0.5) / size).r, texture(map, at.xy + vec2(0.5, 0.5) / size).r);
    vec4 lit = step(min(at.z, 1.0) - 0.001, nearest);
    return mix(mix(lit.x, lit.y, weight.x), mix(lit.z, lit.w, weight.x), weight.y);
}

// The share of the sunlight that arrives. `first` is the shadow map of the bodies, and `second` that
// of the walls, or a single pixel.
float sunlight(vec3 scene) {
    vec3 at = (shadow_from_scene * vec4(scene, 1.0)).xyz * 0.5 + 0.5;
    if (sun.w == 0.0 || any(greaterThan(abs(at.xy - 0.5), vec2(0.5)))) return 1.0;
    float past_walls = textureSize(second, 0).x > 1 ? mix(2.0 - sun.w, 1.0, unshaded(second, at)) : 1.0;
    return unshaded(first, at) * past_walls;
}

// Phong, with a fill light from the eye so that no side is black.
vec3 shade(vec3 color, vec3 normal, vec3 view) {
    vec3 to_sun = to_view(sun.xyz), to_eye = -view_ray(view);
    float lit = camera.y > 0.0 ? mix(0.2, 1.0, sunlight(to_scene(view))) : 1.0;
    float diffuse = max(dot(normal, to_sun), 0.0) * lit;
    float shine = pow(max(dot(reflect(-to_sun, normal), to_eye), 0.0), 40.0) * lit * lit;
    float fill = 0.10 + 0.22 * max(dot(normal, to_eye), 0.0);
    float depth = clamp(0.5 * (to_view(bounds.xyz).z - view.z) / bounds.w + 0.4, 0.0, 1.0);
    float haze = camera.y > 0.0 ? 1.12 - 0.6 * depth : 1.0;
    return to_display(haze * (to_linear(color) * (fill + 0.85 * diffuse * light.rgb) + 0.35 * shine * light.rgb));
}
#endif

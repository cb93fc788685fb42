// A ball is one quad, through which each pixel traces the sphere.
const float LIT = 0.0, FLAT = 1.0, WIRE = 2.0, GLOW = 3.0, TRANSLUCENT = 4.0, GHOST = 5.0, HALO = 6.0;
const float GLOW_REACH = 3.0;

#ifdef VERTEX
in vec2 corner;
in vec4 ball;
// The fourth number is a translucent ball's opacity, or 64 times a body's minimum radius in points.
in vec4 color;
out vec3 offset;
flat out vec4 sphere;
flat out vec4 base_color;

void main() {
    vec3 center = to_view(ball.xyz);
    float minimum = mode.x == TRANSLUCENT || mode.x == HALO ? 0.0 : color.a / 64.0 * camera.w / camera.z * perspective_divisor(center);
    float radius = max(ball.w, minimum);
    vec3 ahead = view_ray(center);
    vec3 right = normalize(cross(ahead, vec3(0.0, 1.0, 1e-4)));
    // In perspective, the outline is wider than the radius.
    float sine = radius * camera.y / length(vec3(center.xy * camera.y, perspective_divisor(center)));
    float reach = mode.x == GLOW ? GLOW_REACH : inversesqrt(max(1.0 - sine * sine, 1e-4));
    offset = (right * corner.x + cross(right, ahead) * corner.y) * reach;
    sphere = vec4(center, radius);
    base_color = color / 255.0;
    gl_Position = sine < 1.0 ? project(center + offset * radius) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
in vec3 offset;
flat in vec4 sphere;
flat in vec4 base_color;

// Whether a point of the unit sphere is on a meridian or a parallel.
bool is_on_wire(vec3 normal) {
    vec3 at = camera.y > 0.0 ? to_scene(normal) : mat3(1, 0, 0, 0, 0.9, -0.436, 0, 0.436, 0.9) * normal;
    float width = 0.6 * camera.w * perspective_divisor(sphere.xyz) / (camera.z * sphere.w);
    vec2 angles = vec2(atan(at.z, at.x), asin(clamp(at.y, -1.0, 1.0))) / 0.523599;
    vec2 apart = abs(fract(angles + 0.5) - 0.5) * 0.523599 * vec2(length(at.xz), 1.0);
    return min(apart.x, apart.y) < width || 1.0 - length(normal.xy) < width;
}

void main() {
    vec3 ray = view_ray(sphere.xyz + offset * sphere.w);
    vec3 closest = offset - ray * dot(offset, ray);
    float squared = dot(closest, closest);
    if (mode.x == GLOW) {
        float halo = max(1.0 - squared / (GLOW_REACH * GLOW_REACH), 0.0);
        pixel = vec4(base_color.rgb, light.w * (0.9 * exp(-1.2 * squared) + 0.12 * halo * halo));
        gl_FragDepth = 0.0;
        return;
    }
    if (squared > 1.0) discard;
    vec3 normal = closest - ray * sqrt(1.0 - squared);
    float dimming = 1.0;
    if (mode.x == WIRE && !is_on_wire(normal)) {
        normal = 2.0 * closest - normal;
        dimming = 0.45;
        if (!is_on_wire(normal)) discard;
    }
    vec3 surface = sphere.xyz + normal * sphere.w;
    gl_FragDepth = depth_of(surface);
    // A point of the window, in radii.
    float point = camera.w * perspective_divisor(sphere.xyz) / (camera.z * sphere.w);
    if (mode.x == GHOST) {
        // A rim in the colour of `tint`, and a little in front, so that it shows on its own twin.
        float rim = step(1.0 - clamp(1.5 * point, 0.06, 0.4), sqrt(squared));
        gl_FragDepth = depth_of(surface - 0.1 * sphere.w * ray);
        pixel = vec4(mix(base_color.rgb, tint.rgb, 0.15 + 0.45 * rim), 0.16 + 0.6 * rim);
    } else if (mode.x == TRANSLUCENT) {
        float covered = min((1.0 - sqrt(squared)) * camera.w / point, 1.0);
        pixel = vec4(base_color.rgb, base_color.a * covered * (camera.y > 0.0 ? 0.6 + 0.8 * squared * squared : 1.0));
    } else if (mode.x == HALO) {
        pixel = vec4(base_color.rgb, base_color.a * (1.0 - sqrt(squared)) * (1.0 - squared));
    } else {
        pixel = vec4(mode.x == LIT ? shade(base_color.rgb, normal, surface) : base_color.rgb * dimming, 1.0);
    }
}
#endif

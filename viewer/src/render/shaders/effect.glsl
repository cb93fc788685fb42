// From the rendered scene, in `first`, to the picture. For bloom, `second` is its blurred highlights.
const int BLUR = 1, EDGES = 2, INVERSION = 3, GREYSCALE = 4, BLOOM = 5, BRIGHT_PASS = 6, GAUSSIAN = 7;

#ifdef VERTEX
in vec2 corner;
out vec2 place;

void main() {
    place = 0.5 * corner + 0.5;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
in vec2 place;

// The scene at an offset in points.
vec3 scene_at(float x, float y) {
    return texture(first, place + vec2(x / camera.x, y) * camera.w / camera.z).rgb;
}

vec3 blurred(float spacing) {
    vec4 sum = vec4(0.0);
    for (float x = -2.0; x <= 2.0; x++) {
        for (float y = -2.0; y <= 2.0; y++) {
            sum += vec4(scene_at(x * spacing, y * spacing), 1.0) * exp(-0.3 * (x * x + y * y));
        }
    }
    return sum.rgb / sum.a;
}

// Sobel's operator.
vec3 edges() {
    vec3 rising = scene_at(1.0, 1.0) - scene_at(-1.0, -1.0), falling = scene_at(1.0, -1.0) - scene_at(-1.0, 1.0);
    vec3 x = rising + falling + 2.0 * (scene_at(1.0, 0.0) - scene_at(-1.0, 0.0));
    vec3 y = rising - falling + 2.0 * (scene_at(0.0, 1.0) - scene_at(0.0, -1.0));
    return 0.6 * sqrt(x * x + y * y);
}

// A Gaussian along the direction in `mode.xy`.
vec3 gaussian() {
    vec4 sum = vec4(0.0);
    for (float k = -8.0; k <= 8.0; k++) {
        vec2 offset = k * mode.xy / vec2(textureSize(first, 0));
        sum += vec4(texture(first, place + offset).rgb, 1.0) * exp(-0.045 * k * k);
    }
    return sum.rgb / sum.a;
}

void main() {
    vec3 color = scene_at(0.0, 0.0);
    if (VARIANT == BLUR) color = blurred(1.5);
    else if (VARIANT == EDGES) color = edges();
    else if (VARIANT == INVERSION) color = 1.0 - color;
    else if (VARIANT == GREYSCALE) color = vec3(dot(color, vec3(0.299, 0.587, 0.114)));
    else if (VARIANT == BLOOM) color = 1.0 - (1.0 - color) * (1.0 - 0.75 * texture(second, place).rgb);
    else if (VARIANT == BRIGHT_PASS) color = 1.5 * max(blurred(1.0) - 0.12, 0.0);
    else if (VARIANT == GAUSSIAN) color = gaussian();
    pixel = vec4(color, 1.0);
}
#endif

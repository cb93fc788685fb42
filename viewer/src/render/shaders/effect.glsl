// From the rendered scene, in `first`, to the picture. For bloom, `second` is its blurred highlights.
const float BLUR = 1.0, EDGES = 2.0, INVERSION = 3.0, GREYSCALE = 4.0, BLOOM = 5.0;
const float BRIGHT_PASS = 6.0, GAUSSIAN = 7.0;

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

// A Gaussian along the direction in `mode.yz`.
vec3 gaussian() {
    vec4 sum = vec4(0.0);
    for (float k = -8.0; k <= 8.0; k++) {
        vec2 offset = k * mode.yz / vec2(textureSize(first, 0));
        sum += vec4(texture(first, place + offset).rgb, 1.0) * exp(-0.045 * k * k);
    }
    return sum.rgb / sum.a;
}

void main() {
    vec3 color = scene_at(0.0, 0.0);
#ifndef PLAIN
    if (mode.x == BLUR) color = blurred(1.5);
    else if (mode.x == EDGES) color = edges();
    else if (mode.x == INVERSION) color = 1.0 - color;
    else if (mode.x == GREYSCALE) color = vec3(dot(color, vec3(0.299, 0.587, 0.114)));
    else if (mode.x == BLOOM) color = 1.0 - (1.0 - color) * (1.0 - 0.75 * texture(second, place).rgb);
    else if (mode.x == BRIGHT_PASS) color = 1.5 * max(blurred(1.0) - 0.12, 0.0);
    else if (mode.x == GAUSSIAN) color = gaussian();
#endif
    pixel = vec4(color, 1.0);
}
#endif

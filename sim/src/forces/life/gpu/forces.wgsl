// Particle life in four stages: `count_bodies`, `reserve` and `bin` sort the bodies into hashed
// cells, and `accumulate` adds up the pairs. Their order within a cell varies from run to run,
// which does not change an integer sum. The host defines D, WORKGROUP and MAX_ITERATIONS.

struct Uniforms {
    // The cells in a period and the low bits of its steps; 0 along axes that are not periodic.
    cells: vec4<i32>,
    period: vec4<i32>,
    count: u32,
    // A power of two.
    buckets: u32,
    cutoff_squared: f32,
    zero: u32,
    // The number of the first thread: a large stage takes several dispatches.
    first: u32,
}

struct Body {
    site: vec4<i32>,
    cell: vec4<i32>,
    weight: f32,
    species: u32,
    row: u32,
}

struct Bucket {
    // `count_bodies` counts in `end`; `reserve` sets both to the start; `bin` moves `end` on again.
    start: u32,
    end: atomic<u32>,
}

// Where `accumulate` resumes for a body in its next pass.
struct Cursor {
    cells_opened: u32,
    next: u32,
    end: u32,
}

struct Results {
    unfinished: atomic<u32>,
    reserved: atomic<u32>,
    // By row and axis: the low and high word of a sum.
    sums: array<vec2<u32>>,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
// By row: D sites, D cells, weight, species.
@group(0) @binding(1) var<storage, read_write> words: array<i32>;
// By the species that exerts the force, the coefficient, and the species that feels it.
@group(0) @binding(2) var<storage, read_write> law: array<array<array<f32, 256>, 4>>;
@group(0) @binding(3) var<storage, read_write> buckets: array<Bucket>;
@group(0) @binding(4) var<storage, read_write> binned: array<Body>;
@group(0) @binding(5) var<storage, read_write> cursors: array<Cursor>;
@group(0) @binding(6) var<storage, read_write> results: Results;

const RADIUS = 0;
const BETA = 1;
const REPULSION = 2;
const ATTRACTION = 3;

// 1 along the axes that exist.
const AXES = vec4(1, 1, i32(D > 2u), i32(D > 3u));
const NEAR_CELLS = u32(9 * (1 + 2 * AXES.z) * (1 + 2 * AXES.w));

// Adding 1.5 * 2^23 rounds to the nearest integer, and leaves it in the last bits.
const ROUNDER = vec4(12582912.0f);

struct Thread {
    @builtin(global_invocation_id) id: vec3<u32>,
}

fn number(thread: Thread) -> u32 {
    return uniforms.first + thread.id.x;
}

fn vector_at(start: u32) -> vec4<i32> {
    return vec4(words[start], words[start + 1u], words[start + min(2u, D - 1u)], words[start + D - 1u]) * AXES;
}

fn body_in(row: u32) -> Body {
    let start = row * (2u * D + 2u);
    let weight = bitcast<f32>(words[start + 2u * D]);
    return Body(vector_at(start), vector_at(start + D), weight, u32(words[start + 2u * D + 1u]), row);
}

// Cells next to each other along x get buckets next to each other.
fn bucket_of(cell: vec4<i32>) -> u32 {
    let mixed = dot(bitcast<vec3<u32>>(cell.yzw), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du));
    return (bitcast<u32>(cell.x) + (mixed ^ (mixed >> 15u))) & (uniforms.buckets - 1u);
}

@compute @workgroup_size(WORKGROUP)
fn count_bodies(thread: Thread) {
    if number(thread) < uniforms.count {
        atomicAdd(&buckets[bucket_of(body_in(number(thread)).cell)].end, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn reserve(thread: Thread) {
    let bucket = number(thread);
    if bucket < uniforms.buckets {
        let count = atomicLoad(&buckets[bucket].end);
        if count > 0u {
            let start = atomicAdd(&results.reserved, count);
            buckets[bucket].start = start;
            atomicStore(&buckets[bucket].end, start);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn bin(thread: Thread) {
    if number(thread) < uniforms.count {
        let body = body_in(number(thread));
        binned[atomicAdd(&buckets[bucket_of(body.cell)].end, 1u)] = body;
    }
}

// One of the cells around a body's own, and the image of the body that is next to it.
struct NeighborCell {
    cell: vec4<i32>,
    site: vec4<i32>,
}

fn neighbor_cell(body: Body, near_cell: u32) -> NeighborCell {
    let cell = body.cell + (vec4<i32>(vec4(near_cell) / vec4(1u, 3u, 9u, 27u) % 3u) - 1) * AXES;
    let crossed = vec4<i32>(cell >= uniforms.cells) - vec4<i32>(cell < vec4(0));
    return NeighborCell(cell - crossed * uniforms.cells, body.site - crossed * uniforms.period);
}

// The quanta that `other` gives to a body of this species, from `separation` steps away.
fn quanta(species: u32, other: Body, separation: vec4<i32>) -> vec4<i32> {
    let d = vec4<f32>(separation);
    let squares = opaque4(d * d);
    let squared = opaque(opaque(opaque(squares.x + squares.y) + squares.z) + squares.w);
    if squared == 0.0 || squared >= uniforms.cutoff_squared {
        return vec4(0);
    }
    let radius = law[other.species][RADIUS][species];
    let r = exact_sqrt(squared, 0u);
    if r >= radius {
        return vec4(0);
    }
    let inverse_distance = exact_divide(radius, r, 0u);
    let rising = opaque(1.0 - opaque(law[other.species][BETA][species] * inverse_distance));
    let falling = opaque(inverse_distance - 1.0);
    let slope = law[other.species][select(ATTRACTION, REPULSION, rising < 0.0)][species];
    let factor = opaque(min(rising, falling) * opaque(slope * other.weight));
    return bitcast<vec4<i32>>(opaque4(factor * d) + ROUNDER) - bitcast<vec4<i32>>(ROUNDER);
}

// A signed 64-bit number for each axis.
struct Int64 {
    low: vec4<u32>,
    high: vec4<u32>,
}

fn add(sum: Int64, low: vec4<u32>, high: vec4<u32>) -> Int64 {
    let new_low = sum.low + low;
    return Int64(new_low, sum.high + high + vec4<u32>(new_low < low));
}

// Drivers stop a shader that runs for long, so a dense cluster takes several passes.
@compute @workgroup_size(WORKGROUP)
fn accumulate(thread: Thread) {
    let index = number(thread);
    if index >= uniforms.count {
        return;
    }
    let body = binned[index];
    var cursor = cursors[index];
    var neighbor = neighbor_cell(body, max(cursor.cells_opened, 1u) - 1u);
    var sum: Int64;
    for (var iteration = 0u; iteration < MAX_ITERATIONS; iteration++) {
        if cursor.next < cursor.end {
            let other = binned[cursor.next];
            cursor.next++;
            // Other cells may share the bucket.
            if all(other.cell == neighbor.cell) {
                let term = quanta(body.species, other, other.site - neighbor.site);
                sum = add(sum, bitcast<vec4<u32>>(term), bitcast<vec4<u32>>(term >> vec4(31u)));
            }
        } else if cursor.cells_opened < NEAR_CELLS {
            neighbor = neighbor_cell(body, cursor.cells_opened);
            let bucket = bucket_of(neighbor.cell);
            cursor = Cursor(cursor.cells_opened + 1u, buckets[bucket].start, atomicLoad(&buckets[bucket].end));
        } else {
            break;
        }
    }
    cursors[index] = cursor;
    if cursor.next < cursor.end || cursor.cells_opened < NEAR_CELLS {
        atomicStore(&results.unfinished, 1u);
    }
    for (var axis = 0u; axis < D; axis++) {
        let earlier = results.sums[body.row * D + axis];
        let total = add(sum, vec4(earlier.x), vec4(earlier.y));
        results.sums[body.row * D + axis] = vec2(total.low[axis], total.high[axis]);
    }
}

// For the self-check: what `quanta` relies on, for two operands and an error in the estimates.
@compute @workgroup_size(WORKGROUP)
fn probe(thread: Thread) {
    let trial = number(thread);
    if trial < uniforms.count {
        let a = bitcast<f32>(words[3u * trial]);
        let b = bitcast<f32>(words[3u * trial + 1u]);
        let error = bitcast<u32>(words[3u * trial + 2u]);
        let rounded = vec2(exact_sqrt(b, error), exact_divide(a, b, error));
        let unfused = vec2(opaque(a * b) - a, opaque(a + b) - a);
        results.sums[2u * trial] = bitcast<vec2<u32>>(rounded);
        results.sums[2u * trial + 1u] = bitcast<vec2<u32>>(unfused);
    }
}

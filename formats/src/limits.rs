//! The limits on users' input. docs/scenarios.md states each that names no other page.

/// A species is stored in one byte.
pub const MAX_SPECIES: usize = 256;

/// Bodies alive at one time.
pub const MAX_BODIES: usize = 100_000_000;

/// Attractors, and likewise zones. Every body is tested against each of them.
pub const MAX_SITES: usize = 4096;

/// `[[wall]]` tables.
pub const MAX_WALLS: usize = 4096;

/// The segments or triangles of all walls together.
pub const MAX_FACES: usize = 1_000_000;

/// An OBJ file.
pub const MAX_MESH_FILE_BYTES: u64 = 256 << 20;

/// How many periodic boxes a wall may span along an axis. Each is tested as an image of its own.
pub const MAX_WALL_PERIODS: f64 = 4.0;

/// The size of any number. Its cube is still finite.
pub const MAX_MAGNITUDE: f64 = 1e100;

/// Beyond this, `n * dt` no longer tells one step from the next.
pub const MAX_STEPS: f64 = 1e15;

/// More is surely a mistake: even with one body, they would take 30 GB.
pub const MAX_FRAMES: f64 = 1e8;

/// Checkpoints of a new run. A checkpoint is larger than a frame.
pub const MAX_CHECKPOINTS: f64 = 1e8;

/// The least tolerance of a new adaptive run, which then takes 4 million steps to a free-fall time.
pub const MIN_TOLERANCE: f64 = 1e-50;

/// Repeats of one input.
pub const MAX_REPEATS: f64 = 1e9;

/// Inputs that change `[run]` or `[record]`.
pub const MAX_CONFIGURATIONS: usize = 1000;

/// The count of bounces that a listed body starts with. It leaves room to count on.
pub const MAX_BOUNCES: u64 = 10u64.pow(18);

/// Bytes in the name of a scenario, body, species, wall or zone.
pub const MAX_NAME_BYTES: usize = 1024;

/// Parsed TOML takes some tens of times the memory of its text.
pub const MAX_SCENARIO_BYTES: u64 = 256 << 20;

/// A file of bodies, or the input of `sim balls`.
pub const MAX_BODY_FILE_BYTES: u64 = 1 << 30;

/// A line of such a file.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// Runs in one sweep, each of them a file in one folder.
pub const MAX_SWEEP_RUNS: usize = 100_000;

/// In `view.camera_path` (docs/films.md).
pub const MAX_KEY_FRAMES: usize = 10_000;

/// The viewer's list of takes (docs/takes.md).
pub const MAX_TAKE_LIST_BYTES: u64 = 1 << 20;

/// A matrix that is pasted into the viewer (docs/live.md).
pub const MAX_PASTED_BYTES: usize = 4 << 20;

/// The files of one scene in a browser's tab (docs/browser.md). Chromium may have only 500 MiB for Blobs.
pub const MAX_BROWSER_BYTES: u64 = 400_000_000;

/// The recordings in one HTML file. A browser holds them several times over as it opens that.
pub const MAX_EMBEDDED_BYTES: u64 = 100_000_000;

/// A link that is made. Safari takes about 80,000 characters, and Linux 131,072 in one argument.
pub const MAX_LINK_CHARACTERS: usize = 60_000;

/// What a link may unpack to.
pub const MAX_LINK_BYTES: u64 = 4_000_000;

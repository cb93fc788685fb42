//! The first contact of a parabola with a sphere: a root of a quartic.

/// A bound that bisection alone stays within; Newton's steps need about eight.
const MAX_ITERATIONS: usize = 128;

/// Newton's next error is about the square of its last step, so this leaves full precision.
const CONVERGED: f64 = 1.0 / (1u64 << 40) as f64;

/// The first time in `0..=end` at which a gap is at most 0 and falling.
///
/// `gap` gives the gap and its first two derivatives. `inflections` are the times, ascending, at
/// which the second derivative is 0: between them the slope has at most one root, and between the
/// slope's roots the gap has at most one. A gap that only grazes 0 is no contact.
pub fn first_crossing(
    gap: impl Fn(f64) -> [f64; 3],
    inflections: [f64; 2],
    end: f64,
) -> Option<f64> {
    first_crossing_where(gap, inflections, end, |_| true)
}

/// Like [`first_crossing`], but it passes over the times that are not accepted.
#[inline(always)]
pub fn first_crossing_where(
    gap: impl Fn(f64) -> [f64; 3],
    inflections: [f64; 2],
    end: f64,
    accept: impl Fn(f64) -> bool,
) -> Option<f64> {
    let contact_within = |from: f64, to: f64| {
        let time = (gap(to)[0] < 0.0).then(|| {
            if gap(from)[0] <= 0.0 { from } else { bracketed_root::<0>(&gap, from, to, false) }
        });
        time.filter(|&time| accept(time))
    };
    let mut falling = gap(0.0)[1] < 0.0;
    let (mut extremum, mut low) = (0.0, 0.0);
    for high in inflections.into_iter().filter(|&time| time > 0.0 && time < end).chain([end]) {
        if (gap(high)[1] < 0.0) != falling {
            let next_extremum = bracketed_root::<1>(&gap, low, high, falling);
            if falling && let Some(time) = contact_within(extremum, next_extremum) {
                return Some(time);
            }
            (extremum, falling) = (next_extremum, !falling);
        }
        low = high;
    }
    if falling { contact_within(extremum, end) } else { None }
}

/// The root of a monotonic gap, or of its slope for an `ORDER` of 1, by Newton's steps where they stay inside the bracket and by
/// halving where they do not.
#[inline(always)]
fn bracketed_root<const ORDER: usize>(
    gap: &impl Fn(f64) -> [f64; 3],
    mut low: f64,
    mut high: f64,
    rising: bool,
) -> f64 {
    let mut time = low;
    for _ in 0..MAX_ITERATIONS {
        let derivatives = gap(time);
        let (value, slope) = (derivatives[ORDER], derivatives[ORDER + 1]);
        if value == 0.0 {
            break;
        }
        if (value < 0.0) == rising {
            low = time;
        } else {
            high = time;
        }
        let newton = time - value / slope;
        if newton >= low && newton <= high && (newton - time).abs() <= CONVERGED * time {
            return newton;
        }
        time = if newton > low && newton < high { newton } else { 0.5 * (low + high) };
        if time == low || time == high {
            break;
        }
    }
    time
}

//! The colours of species.

/// Species take these in turn, unless they are named after one of them.
const PALETTE: [(&str, u32); 15] = [
    ("blue", 0x4c9bf5),
    ("red", 0xe5484d),
    ("green", 0x46c37b),
    ("yellow", 0xf5d13d),
    ("purple", 0xa66cf0),
    ("cyan", 0x35d0dd),
    ("orange", 0xf78c2a),
    ("pink", 0xf78fc8),
    ("lime", 0xb4e33d),
    ("white", 0xf2f2ee),
    ("magenta", 0xdb4fd4),
    ("brown", 0xa9764f),
    ("grey", 0x8e949c),
    ("gray", 0x8e949c),
    ("black", 0x26282c),
];

/// The rest of the palette is too dull to tell species apart.
const BRIGHT_COLORS: usize = 12;

/// `#rrggbb`, `#rgb` or a name from the palette.
pub(super) fn parse(text: &str) -> Option<[u8; 3]> {
    let Some(digits) = text.strip_prefix('#') else { return named(text) };
    let digits: Vec<u8> =
        digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match digits[..] {
        [red, green, blue] => Some([red * 17, green * 17, blue * 17]),
        [a, b, c, d, e, f] => Some([a * 16 + b, c * 16 + d, e * 16 + f]),
        _ => None,
    }
}

pub(super) fn to_hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(super) fn default_for(name: &str, index: usize) -> [u8; 3] {
    named(name).unwrap_or_else(|| {
        if index < BRIGHT_COLORS { channels(PALETTE[index].1) } else { golden_angle_hue(index) }
    })
}

fn named(name: &str) -> Option<[u8; 3]> {
    PALETTE
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|&(_, rgb)| channels(rgb))
}

fn channels(rgb: u32) -> [u8; 3] {
    let [_, red, green, blue] = rgb.to_be_bytes();
    [red, green, blue]
}

/// Steps of the golden angle keep neighbours in the list far apart in hue.
fn golden_angle_hue(index: usize) -> [u8; 3] {
    let hue = (index as f64 * 0.381_966).fract();
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|shift: f64| {
        let level = (((hue + shift).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        (80.0 + 165.0 * level) as u8
    })
}

//! Words and numbers as the viewer writes them.

use reprise_formats::export::report::PercentG;

pub fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// A number with four significant digits.
pub fn short(number: f64) -> String {
    PercentG(format!("{number:.3e}").parse::<f64>().unwrap_or(number) + 0.0).to_string()
}

/// With one decimal, and no sign on what rounds to zero.
pub fn tenths(number: f64) -> String {
    format!("{:.1}", (number * 10.0).round() / 10.0 + 0.0)
}

pub fn file_size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

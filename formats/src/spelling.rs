//! What to say of a word that is not among the known ones.

use crate::printable::{self, quoted};

/// A longer list of choices would bury the message.
const MAX_LISTED: usize = 32;

/// Only this many characters are compared, as the cost is their square.
const MAX_COMPARED: usize = 64;

/// The edits from one word to the other, if `typed` may be a slip for `known`: at most a third of
/// the letters differ, or one is the start or a whole part of the other, as "vel" is of "velocity".
pub fn distance_if_near(typed: &str, known: &str) -> Option<usize> {
    let mut words: [String; 2] = [typed, known]
        .map(|word| word.chars().take(MAX_COMPARED).flat_map(char::to_lowercase).collect());
    words.sort_by_key(|word| word.chars().count());
    let [shorter, longer] = &words;
    let distance = strsim::osa_distance(shorter, longer);
    let is_part = shorter.chars().count() > 2
        && (longer.starts_with(shorter) || longer.split(['_', '-', ' ']).any(|it| it == shorter));
    (is_part || 3 * distance <= longer.chars().count()).then_some(distance)
}

/// The message for an unknown `word`. It offers a known one that is near, or else lists them.
pub fn unknown<S: AsRef<str>>(
    kind: &str,
    word: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let known = known.iter().map(AsRef::as_ref);
    let start = format!("unknown {kind} {}", quoted(word));
    let near = known.clone().filter_map(|it| Some((distance_if_near(word, it)?, it)));
    if let Some((_, nearest)) = near.min_by_key(|&(distance, _)| distance) {
        return format!("{start}; did you mean {}?", quoted(nearest));
    }
    match known.len() {
        1..=MAX_LISTED => {
            let list = known.collect::<Vec<_>>().join(", ");
            format!("{start}; the choices are: {}", printable::line(&list))
        }
        _ => start,
    }
}

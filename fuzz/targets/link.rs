//! A link is refused, or else is written as one that reads back the same.
#![no_main]

use reprise_formats::link::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((link, again)) =
        Link::parse(text).ok().and_then(|it| Some((it.clone(), it.to_fragment()?)))
    {
        assert_eq!(Link::parse(&again), Ok(link));
    }
});

//! Builds the web page into the viewer, for `--html`, if `viewer/web/build` has made it.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let page = Path::new("../target/web/reprise.html");
    let is_wanted = env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family != "wasm");
    // A missing file would count as changed in every build. `viewer/web/build` touches this one.
    let watched = if is_wanted && page.exists() { page } else { Path::new("build.rs") };
    println!("cargo::rerun-if-changed={}", watched.display());
    let text = if watched == page { fs::read(page)? } else { Vec::new() };
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("reprise.html"), text)
}

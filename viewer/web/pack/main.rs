//! `pack SOURCES BUILT OUTPUT`, with the output of `cargo metadata` on standard input.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lzma_rust2::{XzOptions, XzWriter};
use serde_json::Value;
use wasmparser::{Operator, Parser, Payload};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PAGE_SCRIPTS: [&str; 5] = ["instance.js", "workers.js", "input.js", "files.js", "page.js"];
const WORKER_SCRIPTS: [&str; 2] = ["instance.js", "worker.js"];

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, built, output] = &arguments[..] else {
        return Err("run viewer/web/build".into());
    };
    let joined = |names: &[&str]| -> io::Result<String> {
        names.iter().map(|name| Ok(fs::read_to_string(folder.join(name))? + "\n")).collect()
    };
    let module = fs::read(built.join("viewer.wasm"))?;
    let mut packer = XzWriter::new(Vec::new(), XzOptions::with_preset(6))?;
    packer.write_all(&module)?;
    let mut page = fs::read_to_string(folder.join("page.html"))?;
    for (slot, text) in [
        ("gl.js", fs::read_to_string(miniquad_folder()?.join("js/gl.js"))?),
        ("page scripts", joined(&PAGE_SCRIPTS)?),
        ("worker scripts", joined(&WORKER_SCRIPTS)?),
        ("relaxed offsets", Value::from(relaxed_offsets(&module)?).to_string()),
        ("unpacker", STANDARD.encode(fs::read(built.join("unpack.wasm"))?)),
        ("module", STANDARD.encode(packer.finish()?)),
    ] {
        let marker = format!("/* {slot} */");
        if !page.contains(&marker) || text.contains("</script") || text.contains("<!--") {
            return Err(format!("the page cannot take its {slot}").into());
        }
        page = page.replacen(&marker, &text, 1);
    }
    fs::write(output, &page)?;
    println!("{}: {} bytes", output.display(), page.len());
    Ok(())
}

/// The script that gives miniquad its WebGL must be of the same release as the crate.
fn miniquad_folder() -> Result<PathBuf> {
    let metadata: Value = serde_json::from_reader(io::stdin().lock())?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|it| it["name"] == "miniquad").and_then(|it| it["manifest_path"].as_str());
    Ok(manifest
        .and_then(|path| Path::new(path).parent())
        .ok_or("miniquad is no dependency")?
        .into())
}

/// Where the module has `f32x4.relaxed_madd`, which the page replaces where a browser lacks it. Any
/// other relaxed instruction could change a result, and is an error.
fn relaxed_offsets(module: &[u8]) -> Result<Vec<usize>> {
    let mut offsets = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        let Payload::CodeSectionEntry(body) = payload? else { continue };
        for found in body.get_operators_reader()?.into_iter_with_offsets() {
            match found? {
                (Operator::F32x4RelaxedMadd, offset) => offsets.push(offset),
                // The opcodes of relaxed SIMD are those from 0x100 on, after the prefix.
                (other, offset) if matches!(module[offset..], [0xfd, 0x80..=0xff, 0x02, ..]) => {
                    return Err(format!("the module has the relaxed instruction {other:?}").into());
                }
                _ => {}
            }
        }
    }
    Ok(offsets)
}

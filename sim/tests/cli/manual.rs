//! Runs the manual, each page in a folder of its own.
//!
//! A `toml` block is a whole scenario unless it says `fragment`, and `file=NAME` saves any block.
//! `sh` blocks run, but for lines that need cargo or a display, and unless they say `skip`.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use super::{Folder, SIM, repository, text};

fn pages() -> Vec<std::path::PathBuf> {
    let docs = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([repository("README.md")])
        .collect()
}

#[test]
fn the_manual_s_scenarios_and_commands_work() {
    let path = format!("{}:/usr/bin:/bin", Path::new(SIM).parent().unwrap().display());
    let mut blocks_run = 0;
    for page in pages() {
        let (folder, source) = (Folder::new(), std::fs::read_to_string(&page).unwrap());
        for block in source.split("\n```").skip(1).step_by(2) {
            let (tags, body) = block.split_once('\n').unwrap();
            let tags: Vec<&str> = tags.split(' ').collect();
            if let Some(name) = tags.iter().find_map(|tag| tag.strip_prefix("file=")) {
                folder.write(name, body);
            }
            let script = match tags[0] {
                "toml" if !tags.contains(&"fragment") => {
                    folder.write("block.toml", body);
                    "sim check block.toml".into()
                }
                "sh" if !tags.contains(&"skip") => {
                    let is_ours = |line: &&str| {
                        !["cargo ", "viewer", "python"].iter().any(|start| line.starts_with(start))
                    };
                    body.lines().filter(is_ours).collect::<Vec<_>>().join("\n")
                }
                _ => continue,
            };
            let output = Command::new("sh")
                .args(["-ec", &script])
                .env_clear()
                .env("PATH", &path)
                .current_dir(folder.path(""))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}:\n{body}\n{}",
                page.display(),
                text(&output.stderr)
            );
            blocks_run += 1;
        }
    }
    assert!(blocks_run >= 10);
}

#[test]
fn the_manual_s_links_lead_somewhere() {
    for page in pages() {
        for link in std::fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

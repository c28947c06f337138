//! Installs the skills, in the Agent Skills format, without losing what a person has written.

use std::{fs, io::ErrorKind, path::Path};

use alloy_primitives::hex;
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::text_file;

macro_rules! embed {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/skills/", $name, "/SKILL.md")))),*]
    };
}

const SKILLS: [(&str, &str); 4] =
    embed!("countersign-trading", "countersign-orders", "countersign-nfts", "countersign-investigations");

/// Begins a file's last line, whose digest tells an earlier version's skill from one that was edited.
const SEAL: &str = "\n<!-- `countersign setup` updates this file until you edit it. sha256:";

/// Gives a report for the person.
pub fn install(folder: &Path) -> Result<String> {
    let (mut ours, mut report) = (Vec::new(), Vec::new());
    for (name, text) in SKILLS {
        let (path, wanted) = (folder.join(name).join("SKILL.md"), sealed(text));
        match fs::read(&path) {
            Ok(present) if present == wanted.as_bytes() => {}
            Ok(present) if !is_unedited(&present) => {
                report.push(format!(
                    "{} has your own changes, and was left as it is. To get this version's, delete it and run setup again.",
                    path.display()
                ));
                continue;
            }
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("{} cannot be read", path.display()));
            }
            _ => text_file::replace(&path, &wanted)?,
        }
        ours.push(name);
    }
    if !ours.is_empty() {
        report.insert(0, format!("{} has the skills {}.", folder.display(), ours.join(", ")));
    }
    Ok(report.join("\n"))
}

fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{} -->\n", hex::encode(Sha256::digest(text)))
}

fn is_unedited(file: &[u8]) -> bool {
    let text = str::from_utf8(file).ok().and_then(|file| file.rsplit_once(SEAL));
    text.is_some_and(|(text, _)| sealed(text).as_bytes() == file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_versions_skill_is_updated_unless_it_was_edited() {
        let (name, text) = SKILLS[0];
        let earlier = sealed("An earlier version.\n");
        let edits = [earlier.replace("earlier", "edited"), format!("{earlier}More.\n"), "Mine.\n".to_owned()];
        let kept = edits.map(|edited| (edited.clone(), edited));
        for (before, after) in kept.into_iter().chain([(earlier, sealed(text))]) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(name).join("SKILL.md");
            text_file::replace(&path, &before).unwrap();
            install(folder.path()).unwrap();
            assert_eq!(fs::read_to_string(path).unwrap(), after);
        }
    }
}

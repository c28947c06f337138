use std::{fs, os::unix::fs::MetadataExt, path::Path};

use countersign_capabilities::{reference, registry::Registry};
use countersign_providers::chain::contracts;

use super::Machine;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Each skill's name and text.
fn sources() -> Vec<(String, String)> {
    let folders = repository().join("cli/skills").read_dir().unwrap().map(Result::unwrap);
    let read = |folder: fs::DirEntry| {
        (
            folder.file_name().into_string().unwrap(),
            fs::read_to_string(folder.path().join("SKILL.md")).unwrap(),
        )
    };
    folders.map(read).collect()
}

#[test]
fn every_skill_has_the_format_and_names_only_tools_and_fields_that_exist() {
    let registry = Registry::new(contracts::built_in().iter().map(|info| (info, true)));
    let reference = reference::markdown(&registry);
    let manual = ["mcp", "orders", "nfts", "tracing"]
        .map(|page| fs::read_to_string(repository().join(format!("docs/{page}.md"))).unwrap())
        .concat();
    let exists = |word: &str| {
        // The manual may vouch for a result's field, but not for what could be the name of a former tool.
        let family = word.split_inclusive('_').next().unwrap();
        let could_be_a_tool = reference.contains(&format!("## `{family}"));
        let quoted = format!("`{word}`");
        reference.contains(&quoted) || !could_be_a_tool && manual.contains(&quoted)
    };
    for (name, text) in sources() {
        let rest = text.strip_prefix(&format!("---\nname: {name}\ndescription: ")).expect(&name);
        let (description, _) = rest.split_once("\n---\n").expect(&name);
        let is_plain_yaml = ["\n", ": ", " #"].iter().all(|sign| !description.contains(sign));
        assert!(is_plain_yaml && description.len() <= 1024, "{name}");

        let words: Vec<_> = text.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_').collect();
        assert!(words.iter().any(|word| registry.get(word).is_some()), "{name}");
        let unknown: Vec<_> = words.into_iter().filter(|word| word.contains('_') && !exists(word)).collect();
        assert!(unknown.is_empty(), "{name}: {unknown:?}");
    }
}

#[tokio::test]
async fn setup_installs_the_skills_once_and_keeps_a_persons_own() {
    for (client, folder) in
        [("claude", ".claude"), ("codex", ".agents"), ("cursor", ".cursor"), ("hermes", ".hermes")]
    {
        let machine = Machine::new();
        let path = |name: &str| machine.home.path().join(folder).join("skills").join(name).join("SKILL.md");
        machine.run(&["setup", client, "--no-skills"]).await.ok();
        assert!(machine.files("SKILL.md").is_empty());
        machine.run(&["setup", client]).await.ok();
        for (name, text) in sources() {
            assert!(fs::read_to_string(path(&name)).unwrap().starts_with(&text), "{client} {name}");
        }

        let edited = path("countersign-trading");
        fs::write(&edited, fs::read_to_string(&edited).unwrap() + "Never buy MEME.\n").unwrap();
        fs::create_dir(path("mine").parent().unwrap()).unwrap();
        fs::write(path("mine"), "Mine.").unwrap();
        // A file that was written again has a new inode.
        let state = || {
            let describe =
                |file: std::path::PathBuf| (file.metadata().unwrap().ino(), fs::read(file).unwrap());
            machine.files("").into_iter().map(describe).collect::<std::collections::BTreeSet<_>>()
        };
        let before = state();
        let said = machine.run(&["setup", client]).await.ok();
        assert!(said.contains("countersign-trading/SKILL.md has your own changes"), "{said}");
        assert!(state() == before, "{client}");
    }
}

#[tokio::test]
async fn skills_follow_a_clients_own_folder_variable() {
    for (client, variable) in [("claude", "CLAUDE_CONFIG_DIR"), ("hermes", "HERMES_HOME")] {
        let folder = tempfile::tempdir().unwrap();
        Machine::new().with(variable, folder.path().to_str().unwrap()).run(&["setup", client]).await.ok();
        assert!(folder.path().join("skills/countersign-orders/SKILL.md").is_file(), "{client}");
    }
}

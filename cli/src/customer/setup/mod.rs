//! `countersign setup`: one entry in an AI client's own configuration, and the skills in its folder for those.

mod formats;
mod skills;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::formats::{Entry, Field};
use super::config::Config;
use crate::{environment::Environment, text_file};

/// These may hold a key, perhaps its only copy.
const PRIVATE_FIELDS: [&str; 6] =
    ["headers", "http_headers", "env_http_headers", "bearer_token_env_var", "env", "env_vars"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[arg(ignore_case = true)]
    client: Client,
    /// Have it run `countersign mcp` under this machine's login, instead of connecting to the URL itself
    #[arg(long)]
    stdio: bool,
    /// Install no skills
    #[arg(long)]
    no_skills: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    Hermes,
}

pub fn register(environment: &Environment, config: &Config<'_>, options: &Options) -> Result<()> {
    let home = dirs::home_dir().context("there is no home folder; set HOME")?;
    let folder = |variable: &str, default: &str| {
        environment.get(variable).map_or_else(|| home.join(default), PathBuf::from)
    };
    let (path, edit, sign_in): (_, fn(&str, &Entry) -> Result<String>, _) = match options.client {
        Client::ClaudeCode => (
            folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            formats::json,
            "Start Claude Code and run /mcp to sign in.",
        ),
        Client::Codex => (
            folder("CODEX_HOME", ".codex").join("config.toml"),
            formats::toml,
            "Run `codex mcp login countersign` to sign in.",
        ),
        Client::Cursor => {
            (home.join(".cursor/mcp.json"), formats::json, "Sign in from Cursor's MCP settings.")
        }
        Client::Hermes => (
            folder("HERMES_HOME", ".hermes").join("config.yaml"),
            formats::yaml,
            "Run `hermes mcp login countersign` to sign in.",
        ),
    };
    let (mut entry, before) = (entry(config, options)?, text_file::read(&path)?.unwrap_or_default());
    let left = || format!("{} was left as it is", path.display());
    let after = edit(&before, &entry).with_context(left)?;
    if after != before {
        entry.remove.extend(PRIVATE_FIELDS);
        let narrowings = |text: &str| text.matches("--tools").count();
        ensure!(
            edit(&before, &entry)? == after && narrowings(&after) == narrowings(&before),
            "{}: its entry \"{}\" has headers, variables or --tools of your own, which would be lost or go to another server. Remove the entry, or edit it by hand",
            left(),
            formats::NAME
        );
        text_file::replace(&path, &after)?;
    }
    let next = if options.stdio {
        "Run `countersign login` if you have not, and restart the client."
    } else {
        sign_in
    };
    super::print(&format!("{} has the server \"{}\". {next}", path.display(), formats::NAME))?;
    if options.no_skills {
        return Ok(());
    }
    let skills_home = match options.client {
        Client::ClaudeCode => folder("CLAUDE_CONFIG_DIR", ".claude"),
        // Codex has deprecated the folder under CODEX_HOME.
        Client::Codex => home.join(".agents"),
        Client::Cursor => home.join(".cursor"),
        Client::Hermes => folder("HERMES_HOME", ".hermes"),
    };
    super::print(&skills::install(&skills_home.join("skills"))?)
}

/// It holds no secret.
fn entry(config: &Config<'_>, options: &Options) -> Result<Entry> {
    let endpoint = config.endpoint()?.to_string();
    let text = |name, value: &str| (name, Field::Text(value.to_owned()));
    if options.stdio {
        // Desktop clients do not have the shell's PATH, nor its variables.
        let program = std::env::current_exe()?;
        let mut set = vec![text("command", program.to_str().context("this program's path is not UTF-8")?)];
        set.push(("args", Field::List(vec!["mcp".to_owned(), "--endpoint".to_owned(), endpoint])));
        set.extend(
            matches!(options.client, Client::ClaudeCode | Client::Cursor).then(|| text("type", "stdio")),
        );
        return Ok(Entry { set, remove: vec!["url", "auth"] });
    }
    let mut entry = Entry { set: vec![text("url", &endpoint)], remove: vec!["command", "args", "cwd"] };
    match options.client {
        Client::ClaudeCode => entry.set.insert(0, text("type", "http")),
        Client::Cursor => entry.remove.push("type"),
        Client::Hermes => entry.set.push(text("auth", "oauth")),
        Client::Codex => {}
    }
    Ok(entry)
}

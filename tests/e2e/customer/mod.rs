//! The customer's commands.

mod calls;
mod login;
mod setup;
mod skills;
mod stdio;

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use crate::harness::*;

/// Somebody's computer: a home folder, and their variables.
struct Machine {
    home: TempDir,
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
struct Printed {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl Machine {
    fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    fn using(client: &Client) -> Self {
        Self::new().with("COUNTERSIGN_MCP_ENDPOINT", &client.url).with("COUNTERSIGN_API_KEY", &client.token)
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = countersign(self.home.path(), arguments);
        command
            .env("HOME", self.home.path())
            .env_remove("XDG_CACHE_HOME")
            .envs(self.variables.iter().cloned());
        command
    }

    async fn run(&self, arguments: &[&str]) -> Printed {
        self.feed(arguments, b"").await
    }

    async fn feed(&self, arguments: &[&str], input: &[u8]) -> Printed {
        let mut command = tokio::process::Command::from(self.command(arguments));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Printed { succeeded: output.status.success(), stdout, stderr }
    }

    /// Every file in the home folder whose path has those words.
    fn files(&self, words: &str) -> Vec<PathBuf> {
        let (mut unseen, mut files) = (vec![self.home.path().to_owned()], Vec::new());
        while let Some(path) = unseen.pop() {
            match path.read_dir() {
                Ok(entries) => unseen.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => files.push(path),
            }
        }
        files.retain(|path| path.to_str().unwrap().contains(words));
        files
    }
}

impl Printed {
    #[track_caller]
    fn ok(self) -> String {
        assert!(self.succeeded, "{self:?}");
        self.stdout
    }

    #[track_caller]
    fn json(self) -> Value {
        self.ok().parse().unwrap()
    }

    #[track_caller]
    fn fails_saying(&self, words: &str) {
        assert!(!self.succeeded && self.stderr.contains(words), "{self:?}");
    }
}

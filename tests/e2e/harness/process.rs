//! Runs the binary, away from the checkout and from the developer's own settings.

use std::{
    path::Path,
    process::{Child, Command, Output, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::NamedTempFile;

use super::eventually;

pub fn countersign(folder: &Path, arguments: &[&str]) -> Command {
    let binary = std::env::current_exe().unwrap().parent().unwrap().with_file_name("countersign");
    let mut command = Command::new(binary);
    let kept = std::env::vars_os()
        .filter(|(name, _)| ["PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME"].iter().any(|kept| name == kept));
    command
        .env_clear()
        .envs(kept)
        .env("XDG_STATE_HOME", folder)
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::null());
    command
}

pub async fn run(command: Command) -> Output {
    tokio::process::Command::from(command).kill_on_drop(true).output().await.unwrap()
}

/// Stopped when dropped.
pub struct Process {
    child: Child,
    output: NamedTempFile,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || output.as_file().try_clone().unwrap();
        Self { child: command.stdout(file()).stderr(file()).spawn().unwrap(), output }
    }

    pub fn output(&self) -> String {
        std::fs::read_to_string(self.output.path()).unwrap()
    }

    /// Waits for the words, and gives the rest of their line.
    pub async fn says(&mut self, words: &str) -> String {
        eventually(words, async || {
            assert_eq!(self.child.try_wait().unwrap(), None, "it ended: {}", self.output());
            Some(self.output().split_once(words)?.1.split_once('\n')?.0.to_owned())
        })
        .await
    }

    /// Waits for the log line with that message.
    pub async fn address_after(&mut self, message: &str) -> String {
        self.says(&format!(r#"{message}","address":""#)).await.split('"').next().unwrap().to_owned()
    }

    /// Waits for it to exit by itself, and says whether with success.
    pub async fn finish(&mut self) -> bool {
        eventually("the process's end", async || self.child.try_wait().unwrap()).await.success()
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.child.id().try_into().unwrap()), signal).unwrap();
        }
    }

    /// Whether it exited with success.
    pub fn end(&mut self, signal: Signal) -> bool {
        self.signal(signal);
        self.child.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(Signal::SIGTERM);
        if std::thread::panicking() {
            eprintln!("--- output of process {}\n{}", self.child.id(), self.output());
        }
    }
}

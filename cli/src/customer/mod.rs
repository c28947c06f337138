//! The customer's commands, which talk to a remote endpoint.

mod call;
mod config;
mod endpoint;
mod graphs;
mod login;
mod logins;
mod remote;
mod setup;
mod stdio;
mod tool_cache;

use anyhow::Result;
use countersign_rules::text::clean;

use self::{config::Config, remote::Remote};
use crate::environment::Environment;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Connect this machine to your account: in a browser, with a code or with an API key
    Login(login::Options),
    /// End this machine's connection, or remove its saved API key
    Logout,
    /// Save or show which endpoint to use
    #[command(subcommand)]
    Config(config::Command),
    /// List the tools that you may call
    Tools {
        /// Ask the endpoint again, instead of using the list that is kept for 24 hours
        #[arg(long)]
        refresh: bool,
        /// Print the whole definitions
        #[arg(long)]
        json: bool,
    },
    /// Call a tool, and print its result as JSON
    Call(call::Options),
    /// Speak MCP on stdin and stdout, and forward it to the endpoint
    Mcp {
        /// Only these tools or groups, separated by commas [env: COUNTERSIGN_MCP_TOOLS]
        #[arg(long)]
        tools: Option<String>,
        /// Wins over COUNTERSIGN_MCP_ENDPOINT and the saved endpoint
        #[arg(long)]
        endpoint: Option<String>,
    },
    /// Register the endpoint in an AI client's own configuration, and install the skills
    Setup(setup::Options),
}

pub async fn run(environment: &Environment, command: Command) -> Result<()> {
    let config = Config::new(environment)?;
    match command {
        Command::Login(options) => login::login(&config, &options).await,
        Command::Logout => login::logout(&config).await,
        Command::Config(command) => config.run(command),
        Command::Tools { refresh, json } => list_tools(&Remote::new(&config, "")?, refresh, json).await,
        Command::Call(options) => call::call(&Remote::new(&config, "")?, options).await,
        Command::Mcp { tools, endpoint } => {
            let config = Config { given_endpoint: endpoint, ..config };
            let tools = tools.as_deref().or(environment.get("COUNTERSIGN_MCP_TOOLS")).unwrap_or_default();
            stdio::forward(Remote::new(&config, tools)?).await
        }
        Command::Setup(options) => setup::register(environment, &config, &options),
    }
}

async fn list_tools(remote: &Remote, refresh: bool, as_json: bool) -> Result<()> {
    if refresh {
        remote.forget_tools();
    }
    let tools = remote.tools().await?;
    if as_json {
        return print(&serde_json::to_string_pretty(&tools)?);
    }
    let line = |tool: &serde_json::Value| {
        let [name, description] =
            ["name", "description"].map(|field| clean(tool[field].as_str().unwrap_or_default(), 300));
        format!("{name:<26} {description}")
    };
    print(&tools.iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// `println!` panics when the reader, such as `head`, has had enough.
fn print(text: &str) -> Result<()> {
    use std::io::{ErrorKind, Write};
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

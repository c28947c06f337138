//! `countersign call … --out DIR`

use std::path::Path;

use anyhow::{Context, Result};
use countersign_capabilities::trace::{self, Trace};
use serde_json::{Value, json};

use super::{call::ask, remote::Remote};
use crate::text_file;

/// More than any trace has.
const MOST_PAGES: usize = 40;

/// The page is this program's own, so that an endpoint can put no script on the disk.
pub async fn save(remote: &Remote, run: &Value, folder: &Path) -> Result<()> {
    let read = |run: &Value| {
        let mut trace = serde_json::from_value::<serde_json::Map<String, Value>>(run["result"].clone())?;
        trace.insert("summary".to_owned(), run["summary"].clone());
        serde_json::from_value::<Trace>(trace.into())
    };
    let mut trace = read(run).context("--out saves a finished trace, and this is none")?;
    if trace.next_cursor.is_some() {
        (trace.facts, trace.edges, trace.next_cursor) = (Vec::new(), Vec::new(), Some("0".to_owned()));
    }
    for _ in 0..MOST_PAGES {
        let Some(cursor) = trace.next_cursor.take() else { break };
        let page =
            ask(remote, "get_run_status", json!({ "run_id": trace.run_id, "cursor": cursor, "limit": 50 }))
                .await?;
        trace.extend(read(&page).context("the rest of the trace could not be read")?);
    }
    let path = format!("views/{}.html", trace::VIEW);
    let (_, view) = countersign_pages::files()
        .into_iter()
        .find(|(name, _)| *name == path)
        .context("the graph's page was not built")?;
    for (extension, text) in [("json", format!("{:#}", json!(trace))), ("html", trace.standalone(view))] {
        let file = folder.join("reports/graphs").join(trace.file_name(extension));
        text_file::replace(&file, &text)?;
        eprintln!("Saved {}", file.display());
    }
    Ok(())
}

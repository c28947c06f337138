//! The part of a link after its path, which on many sites says whose page it is.

use std::collections::BTreeSet;

use url::Url;

use super::asset::escaped;

/// Enough to tell pages apart, and few enough that one parameter always fits in an entry.
const MOST_BYTES_READ: usize = 250;
const FRAGMENT_KEY: &str = "#";

/// Each as `key=value`, in order and in lower case.
pub fn parameters(url: &Url) -> BTreeSet<String> {
    // Elsewhere a fragment only scrolls the page.
    let is_route =
        |fragment: &&str| fragment.starts_with(['/', '!']) || (url.path() == "/" && url.query().is_none());
    let route = url.fragment().filter(|fragment| !fragment.is_empty()).filter(is_route);
    let route = route
        .map(|route| (FRAGMENT_KEY.into(), percent_encoding::percent_decode_str(route).decode_utf8_lossy()));
    let spelled = |text: &str| escaped(&text.as_bytes()[..text.floor_char_boundary(MOST_BYTES_READ)]);
    let all = url.query_pairs().chain(route).map(|(key, value)| match value.is_empty() {
        true => spelled(&key),
        false => format!("{}={}", spelled(&key), spelled(&value)),
    });
    let (tracking, naming): (BTreeSet<_>, BTreeSet<_>) = all
        .map(|parameter| parameter.to_ascii_lowercase())
        .filter(|parameter| !parameter.is_empty() && parameter != "%23=%2f")
        .partition(|parameter| is_tracking(parameter));
    // Dropping the only parameters would widen an entry to its whole site.
    if naming.is_empty() { tracking } else { naming }
}

/// It says who followed the link, and nothing of the page.
fn is_tracking(parameter: &str) -> bool {
    ["utm_", "fbclid=", "gclid=", "msclkid="].iter().any(|start| parameter.starts_with(start))
}

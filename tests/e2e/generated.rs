//! Files that are made from the Rust source. With `UPDATE_GENERATED=1` the tests rewrite them.

use countersign_capabilities::{reference, registry::Registry};
use countersign_providers::chain::contracts;

fn assert_current(path: &str, expected: &str) {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let is_current = std::fs::read_to_string(file).unwrap() == expected;
    assert!(is_current, "{path} is out of date; run `UPDATE_GENERATED=1 tests/run rust generated`");
}

#[test]
fn the_pages_types_are_those_of_the_api() {
    assert_current("web-signing/src/api/types.ts", &countersign_api::browser::declarations());
}

#[test]
fn the_tool_reference_is_that_of_the_registry() {
    assert_current(
        "docs/tools.md",
        &reference::markdown(&Registry::new(contracts::built_in().iter().map(|info| (info, true)))),
    );
}

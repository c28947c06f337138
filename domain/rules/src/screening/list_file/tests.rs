use proptest::prelude::*;

use super::*;

const THIEF: &str = "0x1111111111111111111111111111111111111111";

fn entries(file: impl AsRef<[u8]>) -> String {
    let line =
        |entry: Entry| format!("{} {} {}", entry.asset, entry.status, entry.reason.unwrap_or_default());
    match read(file.as_ref(), Mark::Blocked) {
        Ok(list) => list.entries.into_iter().map(line).collect::<Vec<_>>().join("|"),
        Err(refusal) => refusal.message,
    }
}

#[test]
fn every_form_of_one_list_reads_the_same() {
    let expected = format!("{THIEF} blocked drainer, new|good.example allowed ");
    let tabbed =
        format!("\u{feff}Asset\tStatus\tReason\r\n{THIEF}\t\tdrainer, new\r\nGOOD.example\tAllow\t\r\n");
    assert_eq!(entries(tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
    for file in [
        tabbed,
        format!(
            "sep=;\nAddresses;;\n;;\n#;Reason;Wallet Address;Type\n#1;drainer, new; {THIEF} ;\n\n#2;;www.good.example;whitelist\n"
        ),
        format!(
            "address,domain,status,comment\n{THIEF},,BLOCKED,\"drainer, new\"\naddress,domain,status,comment\n,good.example,allowed\n"
        ),
        format!(
            "# Domains\n! made by hand\n{THIEF}  # drainer, new\r\rhttps://good.example/,allowed\n{THIEF}"
        ),
        format!(
            r#"[{{"Address": "{THIEF}", "reason": "drainer, new", "tags": []}}, null, {{"url": "good.example", "status": "ALLOWED"}}]"#
        ),
        format!(
            "{{\"asset\": \"{THIEF}\", \"note\": \"drainer, new\"}}\n{{\"url\": \"list.example\", \"allowed\": [\"good.example\"]}}\n"
        ),
    ] {
        assert_eq!(entries(&file), expected, "{file}");
    }
    assert_eq!(entries("0.0.0.0 a.example\n127.0.0.1\tb.example"), "a.example blocked |b.example blocked ");
    assert_eq!(entries("a.example/x;fake"), "a.example/x blocked fake");
}

#[test]
fn metamasks_format_keeps_its_own_rules() {
    let file = r#"{"version": 2, "tolerance": 1, "fuzzylist": ["real.example"], "whitelist": ["both.example"],
        "blacklist": ["both.example", "nodot", "sites.example/view/x"]}"#;
    assert_eq!(entries(file), "both.example allowed |sites.example/view/x blocked ");
    assert_eq!(read(file.as_bytes(), Mark::Allowed).unwrap().skipped, 1);
    assert_eq!(
        entries(r#"[{"name": "x", "blocklist": ["a.example"], "allowlist": []}]"#),
        "a.example blocked "
    );
}

#[test]
fn other_chains_addresses_are_counted_and_left_out_and_a_damaged_one_of_ours_is_not() {
    let others = [
        format!("T{}", "A".repeat(33)),
        format!("1{}", "B".repeat(33)),
        format!("bc1q{}", "w508d6qejx".repeat(4)),
        format!("bitcoincash:q{}", "pm2qsznhks".repeat(4)),
        "9xQeWvG816b".repeat(4),
        format!("4{}", "AdUndXHHZ6cfufTMvpp".repeat(5)),
        format!("0x{}", "5a".repeat(32)),
    ];
    let all: Vec<&str> = others.iter().map(String::as_str).chain([THIEF]).collect();
    for file in [
        all.join("\n"),
        format!("Sanctions\nchain;address\nx;{}", all.join("\nx;")),
        serde_json::json!(all).to_string(),
        serde_json::json!({ "XBT": others, "ETH": [THIEF] }).to_string(),
        serde_json::Value::from_iter(all.iter().map(|address| serde_json::json!({ "address": address })))
            .to_string(),
        serde_json::Value::from_iter(all.iter().map(|address| (*address, true))).to_string(),
    ] {
        assert_eq!(entries(&file), format!("{THIEF} blocked "), "{file}");
        assert_eq!(read(file.as_bytes(), Mark::Blocked).unwrap().foreign, others.len(), "{file}");
    }
    assert!(entries(&others[0]).starts_with("The list has no entries but 1 of other chains"));
    let (digits, padded) = (&THIEF[2..], format!("0x{:0>64}", &THIEF[2..]));
    for damaged in [
        digits,
        &digits[1..],
        &THIEF[1..],
        &THIEF[..41],
        &format!("Ox{digits}"),
        &format!("{THIEF}1"),
        &format!("wallet_{digits}"),
        &padded,
    ] {
        assert!(entries(format!("{}\n{damaged}", others[0])).starts_with("Line 2:"), "{damaged}");
        assert!(entries(format!("{{\"a.example\": [\n\"{damaged}\"]}}")).starts_with("Line 2:"), "{damaged}");
    }
}

#[test]
fn a_list_may_be_keyed_by_its_sites_or_addresses_or_call_them_ids() {
    let both = format!("{THIEF} blocked |a.example blocked ");
    for (file, expected) in [
        (r#"{"a.example": ["THIEF"], "www.a.example": [], "": ["THIEF"]}"#, both.clone()),
        (r#"{"address": [], "domains": ["a.example"], "combined": {"a.example": ["THIEF"]}}"#, both.clone()),
        (r#"[{"id": 7, "url": "a.example", "addresses": {"ETH": ["THIEF"]}}]"#, both.clone()),
        (r#"{"id": "scams", "domains": ["a.example"], "addresses": ["THIEF"]}"#, both),
        (r#"[{"id": "a.example", "comment": "Imitation"}]"#, "a.example blocked Imitation".to_owned()),
        (r#"{"THIEF": "drainer"}"#, format!("{THIEF} blocked drainer")),
        (
            r#"{"THIEF": {"name": "Ours", "status": "allowed", "url": "a.example"}}"#,
            format!("{THIEF} allowed Ours"),
        ),
    ] {
        assert_eq!(entries(file.replace("THIEF", THIEF)), expected, "{file}");
    }
    assert!(entries(r#"{"a.example": false}"#).contains("neither blocked nor allowed"));
}

#[test]
fn the_first_bad_line_is_named() {
    for (file, fault) in [
        ("a.example\r\n\r\n0x12\r\nnonsense", "Line 3: An address is"),
        ("a.example\naddress\nb.example", "Line 2: \"address\" is neither"),
        ("asset,reason\n1.11111E+39,x", "Line 2: \"1.11111E+39\" is neither"),
        ("asset,status\na.example,offline", "Line 2: The status \"offline\""),
        ("asset,status\na.example,blocked\nWWW.a.example,allowed", "Line 3: a.example is allowed here"),
        ("fake.example,real.example", "Line 1: It names more than one"),
        ("domain\na.example,b.example\nc.example", "Line 2:"),
        ("asset,reason\na.example,\"fake\nb.example,x", "Line 2: A quotation mark"),
        ("{\"blacklist\": [\n\"a.example\",\n\"0x12\"]}", "Line 3: An address is"),
        ("{\"blacklist\": [\"a.example\"],\n\"greylist\": [\"b.example\"]}", "Line 2: It is not clear"),
        ("[\n\"a.example\",\n", "Line 3: This is not JSON"),
        ("[[[[[[\"a.example\"]]]]]]", "Line 1: The list is nested"),
        ("<html>Not found</html>", "Line 1:"),
        ("asset\n# none yet", "The list has no entries."),
    ] {
        assert!(entries(file).starts_with(fault), "{file}: {}", entries(file));
    }
    assert!(entries(b"a.example\nb\xfccher.example").starts_with("Line 2: This is not UTF-8"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn no_entry_is_dropped_or_turned(
        allowed in prop::collection::vec(any::<bool>(), 1..40), delimiter in "[,;\t]", gaps in "(\r?\n){1,3}",
        has_headings: bool, noise in "[a-zé#\",;\t \n]{0,12}",
    ) {
        let entry = |(at, is_allowed): (usize, &bool)| Entry {
            asset: format!("s{at:02}.example").parse().unwrap(),
            status: if *is_allowed { Mark::Allowed } else { Mark::Blocked },
            reason: None,
        };
        let expected: Vec<Entry> = allowed.iter().enumerate().map(entry).collect();
        let lines = expected.iter().map(|entry| format!("{}{delimiter}{}{gaps}", entry.asset, entry.status));
        let file: String = has_headings.then(|| format!("url{delimiter}status{gaps}")).into_iter().chain(lines).collect();
        prop_assert_eq!(&read(file.as_bytes(), Mark::Blocked).unwrap().entries, &expected);
        if let Ok(list) = read(format!("{file}{noise}").as_bytes(), Mark::Blocked) {
            prop_assert_eq!(list.entries, expected);
        }
    }
}

#[test]
fn what_a_file_does_not_block_is_not_blocked_and_no_address_gives_way_to_a_site() {
    assert_eq!(entries(r#"{"status": "allowed", "entries": ["a.example"]}"#), "a.example allowed ");
    assert_eq!(entries(r#"{"url": "a.example", "isAllowed": true}"#), "a.example allowed ");
    assert_eq!(entries("domain,blocked\na.example,TRUE"), "a.example blocked ");
    assert_eq!(
        entries(r#"{"blacklist": ["a.example"], "blacklist": ["b.example"]}"#),
        "a.example blocked |b.example blocked "
    );
    for (file, fault) in [
        ("domain,blocked\na.example,false".to_owned(), "neither blocked nor allowed"),
        ("domain,type\na.example,Safe".to_owned(), "The status \"Safe\""),
        ("a.example,legit".to_owned(), "The status \"legit\""),
        (format!("contract,website\n{THIEF},https://social.example"), "more than one"),
        (format!(r#"[{{"address": "{THIEF}", "urls": ["social.example"]}}]"#), "more than one"),
    ] {
        assert!(entries(&file).contains(fault), "{file}: {}", entries(&file));
    }
}

//! Every tool's sentences, through the real registry.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use countersign_providers::{chain::contracts, foreign::Function};
use countersign_rules::amount::{Amount, AskedAmount};
use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use serde_json::json;

use super::*;

const FRIEND: &str = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";

static REGISTRY: LazyLock<Registry> =
    LazyLock::new(|| Registry::new(contracts::built_in().iter().map(|info| (info, true))));

/// Tool, sentence, and what follows the mark.
type Case = (&'static str, &'static str, &'static str);

fn cases(mark: &str) -> Vec<Case> {
    let mut tool = "";
    let case = |line: &'static str| {
        tool = line.strip_prefix('[').map_or(tool, |name| name.trim_end_matches(']'));
        line.rsplit_once(mark).map(|(sentence, expected)| (tool, sentence, expected.trim()))
    };
    include_str!("sentences.txt").lines().filter(|line| !line.starts_with('#')).filter_map(case).collect()
}

static READINGS: LazyLock<Vec<Case>> = LazyLock::new(|| cases(" =>"));
static REFUSALS: LazyLock<Vec<Case>> = LazyLock::new(|| cases(" !!"));

pub(super) fn parse(tool: &str, arguments: Value) -> Result<Input, Refusal> {
    let entry = REGISTRY.get(tool).unwrap();
    let mut arguments: Object = serde_json::from_str(
        &arguments.to_string().replace("FRIEND", FRIEND).replace("HASH", &format!("0x{}", "ab".repeat(32))),
    )
    .unwrap();
    if entry.changes_something() {
        arguments.insert("client_request_id".into(), "id".into());
    }
    REGISTRY.parse(entry, arguments).map(|(input, _)| input)
}

pub(super) fn say(tool: &str, sentence: &str) -> Result<Input, Refusal> {
    parse(tool, json!({ sentence_field(&REGISTRY.get(tool).unwrap().spec): sentence }))
}

#[test]
fn a_sentence_means_its_typed_fields() {
    let misread = |(tool, sentence, fields): &Case| {
        let typed: Object = fields
            .split_whitespace()
            .filter_map(|pair| pair.split_once('='))
            .map(|(k, v)| (k.into(), v.into()))
            .collect();
        let said = say(tool, sentence);
        (said != Ok(parse(tool, typed.into()).expect(fields))).then(|| format!("{sentence}: {said:?}\n"))
    };
    assert!(READINGS.len() >= 200 && READINGS.len() + REFUSALS.len() >= 300);
    let misread: String = READINGS.iter().filter_map(misread).collect();
    assert!(misread.is_empty(), "{misread}");
}

#[test]
fn a_refusal_names_its_cause_and_shows_a_form_that_works() {
    let unexplained = |(tool, sentence, cause): &Case| {
        let (said, example) =
            (say(tool, sentence), REGISTRY.get(tool).unwrap().spec.forms.unwrap().examples[0]);
        let is_explained = |refusal: &Refusal| {
            refusal.error == ErrorCode::NeedsClarification
                && refusal.message.contains(cause)
                && [example, "as in", "takes the sentence as it is"]
                    .iter()
                    .any(|way| refusal.message.contains(way))
        };
        (!said.as_ref().is_err_and(is_explained)).then(|| format!("{sentence}: {said:?}\n"))
    };
    let unexplained: String = REFUSALS.iter().filter_map(unexplained).collect();
    assert!(unexplained.is_empty(), "{unexplained}");
}

#[test]
fn every_example_that_a_tool_shows_is_taken() {
    for entry in REGISTRY.entries() {
        let hex = if entry.spec.id == "transaction_explain" { "HASH" } else { FRIEND };
        for example in entry.spec.forms.iter().flat_map(|forms| forms.examples) {
            assert_eq!(say(entry.spec.id, &example.replace("0x…", hex)).map(drop), Ok(()), "{example}");
        }
    }
}

#[test]
fn another_tool_takes_a_sentence_only_to_do_the_same() {
    let movers =
        Vec::from_iter(REGISTRY.entries().iter().filter(|entry| entry.spec.risk == Risk::MovesFunds));
    // What leaves, what comes, how much, and where it goes.
    let deed = |tool: &str, Input { fields, .. }: Input| {
        let [from, to] = match tool {
            "token_buy" => ["pay_with", "token"],
            "token_sell" => ["token", "receive_token"],
            "token_swap" => ["from_token", "to_token"],
            "batch_transfer" if fields["transfers"][1].is_null() => {
                return json!(["token_transfer", fields["transfers"][0]]);
            }
            _ => return json!([tool, fields]),
        };
        json!(
            [from, to, "amount", "receive_amount", "slippage_bps", "source_chain"]
                .map(|field| &fields[field])
        )
    };
    // A quote may be worded as its swap, and a read as its call.
    let others = READINGS.iter().filter(|(tool, ..)| !matches!(*tool, "swap_quote" | "contract_read"));
    // An id says for itself which tool it is for, and the others refuse it.
    let others = others.filter(|(_, sentence, _)| !sentence.contains("order_0"));
    let mut misread = String::new();
    for (tool, sentence, _) in others {
        let meant = deed(tool, say(tool, sentence).unwrap());
        // A chain or a token may have the name of an alias, and only the tool says which is meant.
        let is_a_namesake = |mover: &&str| {
            (*mover, *tool) == ("token_bridge", "token_transfer")
                || (mover.ends_with("_transfer") && sentence.ends_with("into MEME"))
        };
        for mover in movers.iter().map(|entry| entry.spec.id).filter(|mover| !is_a_namesake(mover)) {
            // A refusal is slow to word, since it asks every other tool.
            let grammar = REGISTRY.get(mover).unwrap().grammar.as_ref();
            if grammar.is_some_and(|own| {
                own.read(&sentence.replace("FRIEND", FRIEND), &REGISTRY.vocabulary, None).is_err()
            }) {
                continue;
            }
            if let Some(other) =
                say(mover, sentence).ok().map(|input| deed(mover, input)).filter(|other| *other != meant)
            {
                misread += &format!("{sentence}: {mover} {other}\n");
            }
        }
    }
    assert!(misread.is_empty(), "{misread}");
}

#[test]
fn the_longest_lists_are_read_and_one_that_doubles_its_readings_with_each_item_is_refused() {
    let list = |count, item: fn(usize) -> String| Vec::from_iter((1..=count).map(item)).join(", ");
    let payments = say("batch_transfer", &format!("send {}", list(11, |n| format!("{n} USDG to payee{n}"))));
    assert_eq!(payments.unwrap().fields["transfers"][10]["amount"], "11");
    let targets = say("portfolio_rebalance", &format!("rebalance to {}", list(10, |n| format!("10% T{n}"))));
    assert_eq!(targets.unwrap().fields["targets"][9]["token"], "T10");
    assert!(
        say("portfolio_rebalance", &list(47, |n| if n % 2 == 0 { "4%".to_owned() } else { format!("T{n}") }))
            .is_err()
    );
}

#[test]
fn typed_fields_may_add_to_a_sentence_but_not_overrule_it() {
    let with = |field: &str, value: Value| {
        parse("token_buy", json!({ "command": "buy $25 of MEME on bnb", field: value }))
    };
    assert_eq!(with("slippage_bps", json!(50)).unwrap().fields["slippage_bps"], 50);
    assert_eq!(with("amount", json!("$25.00")), with("chain", json!("BSC")));
    for (field, value) in [("amount", json!(25)), ("token", json!("USDG")), ("chain", json!("robinhood"))] {
        assert_eq!(with(field, value).unwrap_err().error, ErrorCode::NeedsClarification, "{field}");
    }
}

#[test]
fn a_coin_that_several_chains_share_is_of_the_chain_that_the_call_names() {
    let chain_of = |chain| {
        parse("token_swap", json!({ "command": "wrap 1 ETH", "chain": chain }))
            .map(|input| input.chain.unwrap().to_string())
    };
    assert_eq!([Value::Null, json!("Base")].map(|chain| chain_of(chain).unwrap()), ["robinhood", "base"]);
    assert_eq!(chain_of(json!("bnb")).unwrap_err().error, ErrorCode::NeedsClarification);
}

#[test]
fn the_chains_that_need_naming_change_no_sentence_that_works_without_them() {
    let books = contracts::built_in();
    let without =
        Registry::new(books.iter().filter(|info| !info.spoken_only_after_on).map(|info| (info, true)));
    let not_set_up = Registry::new(books.iter().map(|info| (info, !info.spoken_only_after_on)));
    for (tool, sentence, _) in READINGS.iter() {
        for name in ["MEME", "base", "ethereum", "OP", "polygon", "Arbitrum"] {
            let sentence = sentence.replace("MEME", name).replace("savings", name);
            let read = |registry: &Registry| {
                let grammar = registry.get(tool).unwrap().grammar.as_ref().unwrap();
                grammar.read(&sentence.replace("FRIEND", FRIEND), &registry.vocabulary, None)
            };
            if let Ok(reading) = read(&without) {
                assert_eq!(read(&not_set_up).as_ref(), Ok(&reading), "{sentence}");
                match read(&REGISTRY) {
                    Ok(same) => assert_eq!(same, reading, "{sentence}"),
                    Err(refusal) => assert!(
                        name != "OP" && refusal.message.contains("may be a chain or a token"),
                        "{sentence}: {refusal:?}"
                    ),
                }
            }
        }
    }
}

#[test]
fn an_nft_price_in_eth_is_never_taken_for_one_in_another_coin() {
    let listing = |chain: &str, price: &str| {
        parse(
            "nft_list",
            json!({ "chain": chain, "contract_address": FRIEND, "token_ids": [1], "price_eth": price }),
        )
        .map(|input| input.fields["price_eth"].clone())
    };
    for (chain, price) in
        [("bnb", "0.5"), ("bnb", "0.5 bnb"), ("bnb", "0.5WBNB"), ("polygon", "0.5 ETH"), ("base", "0.5 WETH")]
    {
        assert_eq!(listing(chain, price), Ok(json!("0.5")), "{price} on {chain}");
    }
    assert!(listing("bnb", "0.5 ETH").unwrap_err().message.contains("priced in BNB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4663), failure_persistence: None, cases: 1_000, ..Default::default() })]

    #[test]
    fn no_added_word_is_dropped(
        (tool, sentence, _) in prop::sample::select(READINGS.clone()),
        word in "zq[a-z]{1,6}|not|unless|twice|tomorrow|\\$?[1-9][0-9]{0,2}7%?",
        place in any::<prop::sample::Index>(),
    ) {
        let mut words: Vec<&str> = sentence.split(' ').collect();
        words.insert(place.index(words.len() + 1), &word);
        let longer = words.join(" ");
// "Is it not a scam?" asks what "Is it a scam?" does.
prop_assume!(tool != "token_safety" || word != "not");
        if let Ok(input) = say(tool, &longer) {
            let digits_or_letters = word.trim_matches(['$', '%']);
            prop_assert!(input.fields.to_string().to_lowercase().contains(digits_or_letters), "{longer}: {input:?}");
        }
    }

    }

// A refusal asks every other tool too, so each case is slow. `fuzz` runs many more.
proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4663), failure_persistence: None, cases: 300, ..Default::default() })]

    #[test]
    fn any_text_gets_a_reading_or_a_short_refusal(case in mangled()) {
        survives(case)?;
    }
}

/// A sentence of the list with pieces cut out of it, or put in, for its own tool or for another.
fn mangled() -> impl Strategy<Value = (&'static str, String)> {
    let all: Vec<Case> = READINGS.iter().chain(REFUSALS.iter()).copied().collect();
    let words: Vec<String> =
        all.iter().flat_map(|(_, sentence, _)| sentence.split(' ')).map(|word| format!(" {word} ")).collect();
    let noise = "[0-9.,_'$%kKmMxXeE−-]{1,6}|[0-9]{20,130}|0x[0-9a-fA-F]{0,66}|[\"'`“”‘’«»*()\\[\\] \u{a0}\u{202f}]{1,40}|(?s:.){1,3}|";
    let edit = (any::<prop::sample::Index>(), 0..6usize, prop_oneof![noise, prop::sample::select(words)]);
    let (case, other) =
        (prop::sample::select(all.clone()), prop::option::weighted(0.2, prop::sample::select(all)));
    (case, other, prop::collection::vec(edit, 1..5)).prop_map(|((tool, sentence, _), other, edits)| {
        let mut text: Vec<char> = sentence.chars().collect();
        for (place, cut, piece) in edits {
            let at = place.index(text.len() + 1);
            text.splice(at..(at + cut.saturating_sub(2)).min(text.len()), piece.chars());
        }
        (other.map_or(tool, |(tool, ..)| tool), text.into_iter().collect())
    })
}

/// Each of its words also goes through the amount parser and the function parser, as a typed field would.
fn survives((tool, text): (&str, String)) -> Result<(), TestCaseError> {
    prop_assert!(say(tool, &text).err().is_none_or(|refusal| refusal.message.len() < 1_000));
    for piece in text.split(' ').chain([&*text]) {
        drop(Function::with_arguments(piece, &[]));
        if let Ok(asked) = piece.parse::<AskedAmount>() {
            prop_assert!(asked.to_string().parse().ok().is_none_or(|again: AskedAmount| again == asked));
            if let AskedAmount::Units(number) = asked {
                for (raw, decimals) in [0, 6, 18, 36]
                    .into_iter()
                    .filter_map(|decimals| Some((Amount::exactly(&number, decimals).ok()?, decimals)))
                {
                    prop_assert_eq!(raw.display(decimals), number.to_string());
                }
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "runs for ten minutes"]
fn fuzz() {
    let (began, strategy, mut cases) = (Instant::now(), mangled(), 0);
    while began.elapsed() < Duration::from_secs(600) {
        let config = ProptestConfig { failure_persistence: None, cases: 10_000, ..Default::default() };
        cases += config.cases;
        TestRunner::new(config).run(&strategy, survives).unwrap();
    }
    println!("{cases} inputs");
}

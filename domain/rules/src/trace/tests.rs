use proptest::prelude::*;

use super::*;

const HEAD: u64 = 99;

fn party(number: u8) -> Address {
    Address(alloy_primitives::Address::repeat_byte(number))
}

/// From, to and amount, two to a block. Party 0 is the root.
fn history(transfers: &[(u8, u8, u128)]) -> Vec<Movement> {
    let movement = |(at, (from, to, amount)): (u64, &(u8, u8, u128))| Movement {
        asset: Asset::Native,
        from: party(*from),
        to: party(*to),
        amount: (*amount).into(),
        block: at / 2,
        time: None,
        place: vec![at % 2],
        transaction: Hash(Default::default()),
    };
    (0..).zip(transfers).map(movement).collect()
}

/// Reads only what the search asks for, that many blocks at a time.
fn trace(all: &[Movement], way: Way, max_hops: u8, width: u64) -> Flow {
    let mut search = Search::new(party(0), way, max_hops, HEAD);
    search.start(all.to_vec(), |_| ());
    loop {
        let flow = search.flow();
        let unread =
            |end: &End| if let Ending::Unread(block) = end.why { Some((end.address, block)) } else { None };
        let Some((address, block)) = flow.ends.iter().find_map(unread) else { return flow };
        let blocks = if way == Way::Forward {
            block..=HEAD.min(block + width)
        } else {
            block.saturating_sub(width)..=block
        };
        let found = all
            .iter()
            .filter(|one| way.sides(one).0 == address && blocks.contains(&one.block))
            .cloned()
            .collect();
        search.learn(&[address], blocks, found);
    }
}

fn edges(flow: &Flow) -> String {
    let edge = |edge: &Edge| format!("{}>{}:{}", edge.movement.from.0[0], edge.movement.to.0[0], edge.traced);
    flow.edges.iter().map(edge).collect::<Vec<_>>().join(" ")
}

fn ends(flow: &Flow) -> String {
    let end = |end: &End| format!("{}:{}:{:?}", end.address.0[0], end.amount, end.why);
    flow.ends.iter().map(end).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_came_after_the_funds_carries_them_and_only_so_much() {
    let flow = trace(
        &history(&[(1, 9, 5), (0, 1, 10), (1, 2, 4), (1, 3, 50), (1, 9, 5), (3, 0, 1)]),
        Way::Forward,
        5,
        9,
    );
    assert_eq!(edges(&flow), "0>1:10 1>2:4 1>3:6 3>0:1");
    assert_eq!(ends(&flow), "0:1:Returned 2:4:Rest 3:5:Rest");
}

#[test]
fn dust_over_a_shorter_way_does_not_hide_an_exit() {
    let flow = trace(&history(&[(0, 1, 100), (1, 2, 100), (2, 3, 100), (0, 2, 1)]), Way::Forward, 2, 9);
    assert_eq!(ends(&flow), "2:100:HopLimit 2:1:Rest");
}

#[test]
fn backward_takes_the_latest_receipts_before_a_payment() {
    let flow =
        trace(&history(&[(9, 1, 5), (2, 1, 50), (3, 1, 4), (1, 0, 10), (9, 1, 5)]), Way::Backward, 2, 9);
    assert_eq!(edges(&flow), "1>0:10 3>1:4 2>1:6");
    assert_eq!(ends(&flow), "2:6:HopLimit 3:4:HopLimit");
}

#[test]
fn a_hub_is_cut_and_the_largest_first_transfers_are_kept() {
    let spray: Vec<_> = [(0, 1, 1_000)].into_iter().chain((2..90).map(|to| (1, to, 1))).collect();
    let flow = trace(&history(&spray), Way::Forward, 5, 9);
    assert_eq!(flow.edges.len(), 1 + MAX_PER_ADDRESS);
    assert!(ends(&flow).starts_with("1:975:TooMany"));
    let mut search = Search::new(party(0), Way::Forward, 1, HEAD);
    let own = history(&(1..=60).map(|to| (0, to, to.into())).collect::<Vec<_>>());
    assert_eq!(search.start(own, |movement| movement.to != party(1)), 10);
    assert!(edges(&search.flow()).starts_with("0>1:1 0>12:12 "));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn nothing_is_lost_or_counted_twice_however_the_blocks_are_read(
        transfers in prop::collection::vec((0..6u8, 0..6u8, 0..30u128), 0..60), is_forward: bool, max_hops in 1..6u8, width in 0..7u64,
    ) {
        let (all, way) = (history(&transfers), if is_forward { Way::Forward } else { Way::Backward });
        let (flow, at_once) = (trace(&all, way, max_hops, width), trace(&all, way, max_hops, HEAD));
        prop_assert_eq!((&flow.edges, &flow.ends), (&at_once.edges, &at_once.ends));
        let mut held = HashMap::<Address, Amount>::new();
        for edge in &flow.edges {
            let (near, far) = way.sides(&edge.movement);
            let had = held.get(&near).copied().unwrap_or_default();
            prop_assert!(edge.hop <= max_hops && edge.traced <= edge.movement.amount && (near == party(0) || edge.traced <= had));
            held.insert(near, had.saturating_sub(edge.traced));
            held.entry(far).and_modify(|amount| *amount = amount.saturating_add(edge.traced)).or_insert(edge.traced);
        }
        held.retain(|_, amount| !amount.is_zero());
        let at = |address| flow.ends.iter().filter(|end| end.address == address).map(|end| end.amount).sum();
        prop_assert_eq!(held, flow.ends.iter().map(|end| (end.address, at(end.address))).collect());
    }
}

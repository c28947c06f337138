//! A recipient that comes with its chain, and perhaps with what to pay: `eth:0x…` (EIP-3770), `eip155:1:0x…` (CAIP-10)
//! and `ethereum:0x…@1?value=1e16` (EIP-681).

use std::{fmt, str::FromStr};

use alloy_primitives::U256;

use super::{ChainId, Name};
use crate::{
    address::Address,
    amount::{Amount, AskedAmount},
    asset::{Asset, Token},
    refusal::{ErrorCode, Refusal},
    text::quoted,
};

/// An amount has at most 78 digits.
const MOST_EXPONENT: usize = 77;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub to: Address,
    /// An EIP-681 link that names none is for whichever chain pays.
    pub chain: Option<ChainClaim>,
    pub payment: Option<Payment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChainClaim {
    Id(ChainId),
    ShortName(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payment {
    /// The native coin or a token.
    pub asset: Asset,
    pub amount: Option<Amount>,
}

fn unreadable(why: impl fmt::Display) -> Refusal {
    ErrorCode::InvalidInput
        .because(format!("The recipient's link cannot be used: {why}. Ask the person for the address."))
}

impl Link {
    /// An alias may have a colon too, but never an address after it.
    pub(super) fn is_attempted(text: &str) -> bool {
        text.trim().split_once(':').is_some_and(|(scheme, rest)| {
            Address::is_attempted(rest)
                || ["eip155", "ethereum"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
        })
    }

    /// What it asks for must be what is sent. `None` is a transfer of something else than a token.
    pub fn require_fit(&self, sent: Option<(&Token, &AskedAmount)>) -> Result<(), Refusal> {
        let Some(Payment { asset, amount }) = self.payment else { return Ok(()) };
        let differs = |what: String| {
            Err(ErrorCode::NeedsClarification.because(format!(
                "The recipient's link asks for {what}. Send that, or give the address alone."
            )))
        };
        match (sent.filter(|(token, _)| token.asset == asset), amount) {
            (None, _) => differs(
                asset
                    .contract()
                    .map_or("the native coin".to_owned(), |contract| format!("the token {contract}")),
            ),
            (Some((token, AskedAmount::Units(number))), Some(amount)) if token.amount(number)? == amount => {
                Ok(())
            }
            (Some((token, _)), Some(amount)) => {
                differs(format!("{} {}", token.display(amount), token.label()))
            }
            (Some(_), None) => Ok(()),
        }
    }

    fn of_request(request: &str) -> Result<Self, Refusal> {
        let (path, query) = request.split_once('?').unwrap_or((request, ""));
        let (target, function) = path.split_once('/').unwrap_or((path, ""));
        let (target, chain) =
            target.split_once('@').map_or((target, None), |(target, id)| (target, Some(id)));
        let target = address(target.strip_prefix("pay-").unwrap_or(target))?;
        let chain = chain.map(chain_id).transpose()?;
        let (mut to, mut amount) = (None, None);
        for (key, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match (function, &*key) {
                ("", "value") | ("transfer", "uint256") if amount.is_none() => amount = Some(units(&value)?),
                ("transfer", "address") if to.is_none() => to = Some(address(&value)?),
                // Only suggestions, and the server works out its own.
                (_, "gas" | "gasLimit" | "gasPrice") => {}
                ("" | "transfer", _) => {
                    return Err(unreadable(format!("{} has no place in a payment", quoted(&key))));
                }
                _ => {}
            }
        }
        let amount = amount.filter(|amount| !amount.is_zero());
        match function {
            "" => Ok(Self {
                to: target,
                chain,
                payment: amount.map(|_| Payment { asset: Asset::Native, amount }),
            }),
            "transfer" => {
                let payment = Some(Payment { asset: Asset::Erc20 { contract: target }, amount });
                Ok(Self {
                    to: to.ok_or_else(|| unreadable("it names a token and nobody to pay"))?,
                    chain,
                    payment,
                })
            }
            other => Err(unreadable(format!("it calls the function {}, and is no payment", quoted(other)))),
        }
    }
}

fn address(text: &str) -> Result<Address, Refusal> {
    match text.parse::<Name>() {
        Ok(name) => Err(ErrorCode::InvalidInput
            .because(format!("Give the name {} by itself, and not in a link.", quoted(name.as_str())))),
        Err(_) => text.parse(),
    }
}

fn chain_id(digits: &str) -> Result<ChainClaim, Refusal> {
    let id = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    id.ok()
        .and_then(ChainId::new)
        .map(ChainClaim::Id)
        .ok_or_else(|| unreadable(format!("{} is no chain id", quoted(digits))))
}

/// Of the smallest unit, as in `2.014e18`.
fn units(text: &str) -> Result<Amount, Refusal> {
    let exact = || {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let (fraction, exponent) = (
            fraction.trim_end_matches('0'),
            exponent.parse::<usize>().ok().filter(|power| *power <= MOST_EXPONENT)?,
        );
        let all = format!("{whole}{fraction}{}", "0".repeat(exponent.checked_sub(fraction.len())?));
        U256::from_str_radix(&all, 10)
            .ok()
            .filter(|_| !digits.is_empty() && all.bytes().all(|byte| byte.is_ascii_digit()))
    };
    exact().map(Amount).ok_or_else(|| unreadable(format!("{} is no whole number of units", quoted(text))))
}

impl FromStr for Link {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let (scheme, rest) = text.trim().split_once(':').ok_or_else(|| unreadable("it has no colon"))?;
        let (chain, to) = match scheme.to_ascii_lowercase() {
            scheme if scheme == "ethereum" => return Self::of_request(rest),
            scheme if scheme == "eip155" => {
                let (id, to) = rest.split_once(':').ok_or_else(|| unreadable("it has no address"))?;
                (chain_id(id)?, to)
            }
            short
                if (1..=32).contains(&short.len())
                    && short.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') =>
            {
                (ChainClaim::ShortName(short), rest)
            }
            _ => return Err(unreadable(format!("{} is no chain's short name", quoted(scheme)))),
        };
        Ok(Self { to: to.parse()?, chain: Some(chain), payment: None })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (to, at) = match &self.chain {
            Some(ChainClaim::ShortName(short)) => return write!(f, "{short}:{}", self.to),
            Some(ChainClaim::Id(id)) => (self.to, format!("@{id}")),
            None => (self.to, String::new()),
        };
        match self.payment.map(|payment| (payment.asset.contract(), payment.amount.unwrap_or_default())) {
            None => write!(f, "ethereum:{to}{at}"),
            Some((None, amount)) => write!(f, "ethereum:{to}{at}?value={amount}"),
            Some((Some(token), amount)) => {
                write!(f, "ethereum:{token}{at}/transfer?address={to}&uint256={amount}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TO: &str = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
    const TOKEN: &str = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913";

    fn read(text: &str) -> Result<Link, Refusal> {
        text.replace("TO_", TO).replace("TOKEN", TOKEN).parse()
    }

    #[test]
    fn each_form_gives_its_recipient_its_chain_and_its_payment() {
        let (base, eth) =
            (ChainId::new(8_453).map(ChainClaim::Id), Some(ChainClaim::ShortName("eth".into())));
        let pay = |asset, amount: Option<u128>| Some(Payment { asset, amount: amount.map(Amount::from) });
        let token = Asset::Erc20 { contract: TOKEN.parse().unwrap() };
        for (text, chain, payment) in [
            (" ETH:TO_ ", eth, None),
            ("eip155:8453:TO_", base.clone(), None),
            ("ethereum:TO_", None, None),
            ("ethereum:pay-TO_@0x2105?gas=21000", base.clone(), None),
            (
                "ethereum:TO_@8453?value=2.014e18",
                base.clone(),
                pay(Asset::Native, Some(2_014 * 10u128.pow(15))),
            ),
            ("ethereum:TOKEN@8453/transfer?uint256=5e6&address=TO_", base, pay(token, Some(5_000_000))),
            ("ethereum:TOKEN/transfer?address=TO_", None, pay(token, None)),
        ] {
            let link = Link { to: TO.parse().unwrap(), chain, payment };
            assert_eq!((read(text), link.to_string().parse()), (Ok(link.clone()), Ok(link)), "{text}");
        }
    }

    #[test]
    fn nothing_in_a_link_is_dropped_or_guessed() {
        for text in [
            "ethereum:TOKEN/approve?address=TO_&uint256=1",
            "ethereum:TOKEN/transfer?uint256=1",
            "ethereum:TOKEN/transfer?address=TO_&address=TOKEN",
            "ethereum:TOKEN/transfer?address=TO_&value=1",
            "ethereum:TOKEN?address=TO_",
            "ethereum:TO_?value=0.5",
            "ethereum:TO_?value=1e99",
            "ethereum:TO_?value=1_0",
            "ethereum:TO_?data=0xa9059cbb",
            "ethereum:TO_@base",
            "ethereum:alice.eth",
            "eip155:1",
            "eth:0x70997970C51812dc3A010C7d01b50e0d17dc79C9",
            "e th:TO_",
        ] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_stored_reads_back_as_itself(
            text in "(ethereum:(pay-)?|eip155:[0-9x]{0,3}:|[a-z1]{0,4}:)(TO_|TOKEN)(@[0-9x]{0,4})?(/transfer|/)?(\\?((value|uint256|address|gas)=(TO_|[0-9.eé]{0,5})&?){0,3})?",
        ) {
            if let Ok(link) = read(&text) {
                prop_assert_eq!(link.to_string().parse(), Ok(link));
            }
        }
    }
}

//! EVM addresses and hashes.

use std::{fmt, str::FromStr};

use alloy_primitives::B256;

use crate::{
    refusal::{ErrorCode, Refusal},
    text_form::{json_text, sql_text},
};

/// Written with its EIP-55 checksum everywhere, the database included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub alloy_primitives::Address);

impl Address {
    pub const ZERO: Self = Self(alloy_primitives::Address::ZERO);
    /// Nobody has its key. Many tokens refuse the zero address, so what is burned goes here.
    pub const DEAD: Self = Self(alloy_primitives::address!("0x000000000000000000000000000000000000dEaD"));

    /// `0x1234…abcd`, for labels. Never for a recipient, whom look-alike addresses imitate.
    pub fn abbreviated(self) -> String {
        let text = self.to_string();
        format!("{}…{}", &text[..6], &text[38..])
    }

    /// Whether the text was meant as an address, right or wrong.
    pub fn is_attempted(text: &str) -> bool {
        text.trim().get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case("0x"))
    }
}

impl FromStr for Address {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let malformed = || ErrorCode::InvalidInput.because("An address is 0x and 40 hexadecimal digits.");
        let digits = text.trim().get(2..).filter(|digits| Self::is_attempted(text) && digits.len() == 40);
        let digits = digits.ok_or_else(malformed)?;
        let address = Self(digits.parse().map_err(|_| malformed())?);
        let mixed_case =
            digits.bytes().any(|b| b.is_ascii_lowercase()) && digits.bytes().any(|b| b.is_ascii_uppercase());
        if mixed_case && address.to_string()[2..] != *digits {
            return Err(ErrorCode::InvalidInput
                .because("The address does not match its checksum, so it may hold a typo. Copy it again."));
        }
        Ok(address)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(Address);
sql_text!(Address);

/// The hash of a transaction or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash(pub B256);

impl FromStr for Hash {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let hash = text.trim().parse();
        hash.map(Self).map_err(|_| ErrorCode::InvalidInput.because("A hash is 0x and 64 hexadecimal digits."))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(Hash);
sql_text!(Hash);

#[cfg(test)]
mod tests {
    use super::*;

    const CHECKSUMMED: &str = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";

    #[test]
    fn one_letter_case_needs_no_checksum() {
        for text in [CHECKSUMMED.to_lowercase(), CHECKSUMMED.to_uppercase(), format!(" {CHECKSUMMED}\n")] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), CHECKSUMMED);
        }
    }

    #[test]
    fn mixed_case_must_match_the_checksum() {
        let typo = CHECKSUMMED.replace("C8", "C9");
        assert!(typo.parse::<Address>().unwrap_err().message.contains("checksum"));
    }

    #[test]
    fn anything_but_forty_digits_is_refused() {
        let doubled_prefix = format!("0x{}", &CHECKSUMMED[..40]);
        for text in ["", "0x", "é", "0xé", &CHECKSUMMED[2..], &CHECKSUMMED[..41], &doubled_prefix] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}

//! Addresses of chains that are not EVM, which published lists hold beside ours. Leaving one out loses nothing here,
//! but leaving out a damaged EVM address would lose a block, so nothing that could be one counts.

use crate::address::Address;

/// Bitcoin's, Tron's and their like. An EVM address would have to lose five digits to be so short.
const SHORT_BASE58: std::ops::RangeInclusive<usize> = 25..=35;
const LONGER: std::ops::RangeInclusive<usize> = 36..=128;
/// More than a few slips of the hand.
const LEAST_NOT_HEXADECIMAL: usize = 5;

pub fn is_foreign_address(text: &str) -> bool {
    // After any scheme, as in `bitcoincash:` and CAIP-10.
    let (scheme, text) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
    let is_hash = |digits: &str| digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    if scheme.to_ascii_lowercase().starts_with("eip155") || scheme.contains(['.', ' ', '/']) {
        return false;
    }
    if Address::is_attempted(text) {
        // Sui's, Aptos's and Starknet's, unless it is one of ours padded to a word.
        return is_hash(&text[2..]) && !text[2..].starts_with(&"0".repeat(24));
    }
    // Words run together have neither.
    let is_code = text.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let is_base58 = text.bytes().all(|byte| byte.is_ascii_alphanumeric() && !b"0OIl".contains(&byte));
    let is_unlike_ours = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && text.bytes().filter(|byte| !byte.is_ascii_hexdigit()).count() >= LEAST_NOT_HEXADECIMAL
        && !text.as_bytes().windows(30).any(|run| run.iter().all(u8::is_ascii_hexdigit));
    is_code
        && ((SHORT_BASE58.contains(&text.len()) && is_base58)
            || (LONGER.contains(&text.len()) && is_unlike_ours)
            || is_hash(text))
}

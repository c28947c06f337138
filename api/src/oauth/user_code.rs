//! The short code that a person carries from a machine to their browser.

use std::fmt;

use countersign_store::secret::{SecretHash, random_bytes};

/// With no vowels it spells no words, and with no digits nothing can be misread as another sign (RFC 8628, 6.1).
const ALPHABET: &[u8; 20] = b"BCDFGHJKLMNPQRSTVWXZ";
/// 43 bits. The RFC's eight letters assume five guesses in all, but a guesser can have many IP addresses.
const LENGTH: usize = 10;

pub struct UserCode(String);

impl UserCode {
    pub fn generate() -> Self {
        let (base, number) = (ALPHABET.len() as u128, u128::from_le_bytes(random_bytes()));
        let digits = std::iter::successors(Some(number), |rest| Some(rest / base)).take(LENGTH);
        Self(digits.map(|rest| char::from(ALPHABET[(rest % base) as usize])).collect())
    }

    /// Letter case, spaces and punctuation do not matter.
    pub fn parse(typed: &str) -> Option<Self> {
        let letters =
            typed.chars().filter(|sign| sign.is_alphanumeric()).collect::<String>().to_ascii_uppercase();
        (letters.len() == LENGTH && letters.bytes().all(|letter| ALPHABET.contains(&letter)))
            .then_some(Self(letters))
    }

    pub fn hash(&self) -> SecretHash {
        SecretHash::of(&self.0)
    }
}

impl fmt::Display for UserCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, second) = self.0.split_at(LENGTH / 2);
        write!(f, "{first}-{second}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_code_is_read_however_it_is_typed() {
        for typed in
            ["WDJBK-MJHTX", "wdjbkmjhtx", " wdjbk Mjhtx\n", "WDJBK\u{2013}MJHTX", "w d j b k\u{a0}mjhtx."]
        {
            assert_eq!(UserCode::parse(typed).unwrap().to_string(), "WDJBK-MJHTX");
        }
        for typed in ["", "WDJBK-MJHT", "WDJBK-MJHTXX", "WDJBK-MJHT0", "WDJBK-MJHTA", "WDJBÉ-MJHT"] {
            assert!(UserCode::parse(typed).is_none(), "{typed}");
        }
        let made = UserCode::generate();
        assert_eq!(UserCode::parse(&made.to_string()).unwrap().hash(), made.hash());
    }
}

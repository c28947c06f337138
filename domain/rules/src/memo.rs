//! What a payment was for. It is kept in the history, and never put on a chain.

use std::{fmt, str::FromStr};

use crate::{
    refusal::{ErrorCode, Refusal},
    text::clean,
    text_form::json_text,
};

const MAX_CHARS: usize = 140;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memo(String);

impl Memo {
    /// As it stands in one of our sentences. It cannot close its own quotation marks.
    pub fn quoted(&self) -> String {
        format!("\"{}\"", self.0.replace(['"', '“', '”'], "'"))
    }
}

impl FromStr for Memo {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let text = clean(text, MAX_CHARS + 1);
        if text.is_empty() || text.chars().count() > MAX_CHARS {
            return Err(ErrorCode::InvalidInput.because(format!("A memo has 1 to {MAX_CHARS} characters.")));
        }
        Ok(Self(text))
    }
}

impl fmt::Display for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

json_text!(Memo);

//! Whom a sentence is for.

/// An AI client is told which tool to call next, by its name and with its fields. Those mean nothing to a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Client,
    Person,
}

impl Reader {
    /// `for_people` is absent where one wording serves both.
    pub(crate) fn choose<'a>(self, message: &'a str, for_people: Option<&'a str>) -> &'a str {
        for_people.filter(|_| self == Self::Person).unwrap_or(message)
    }
}

//! What a list can name: an address on any chain, a site, or a page of one.

use std::{borrow::Cow, fmt, str::FromStr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use url::{Host, Url};

use super::query;
use crate::{
    address::Address,
    refusal::{ErrorCode, Refusal},
    text::{clean, quoted},
    text_form::{json_text, sql_text},
};

/// Within what Postgres can index.
const MAX_SITE_BYTES: usize = 2_000;
const MAX_HOST_BYTES: usize = 253;
const DEEPEST_FOLDER: usize = 8;
/// Of a parent domain whose entries with a query are looked for.
const MOST_DOTS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Screened {
    Address(Address),
    /// In lower case and punycode, with no scheme, `www.`, port or closing slash, and its query in order.
    Site(String),
}

impl Screened {
    pub fn address(&self) -> Option<Address> {
        if let Self::Address(address) = self { Some(*address) } else { None }
    }

    /// Its query may hold a secret, and is not for outsiders.
    pub fn without_query(&self) -> Self {
        match self {
            Self::Address(_) => self.clone(),
            Self::Site(_) => Self::Site(self.page_and_query().0.to_owned()),
        }
    }

    /// Its page, and every parent domain and folder under which that lies.
    pub fn with_parents(&self) -> Vec<Self> {
        let Self::Site(_) = self else { return vec![self.clone()] };
        let path = self.path();
        let folders =
            || path.match_indices('/').take(DEEPEST_FOLDER).map(|(at, _)| &path[..at]).chain([path]);
        self.domains()
            .flat_map(|domain| folders().map(move |folder| Self::Site(format!("{domain}{folder}"))))
            .collect()
    }

    /// Its page with each one of its parameters. An entry that has a query and covers it begins with one of these.
    pub fn with_each_parameter(&self) -> Vec<Self> {
        let domains = self
            .domains()
            .filter(|domain| *domain == self.host() || domain.matches('.').count() <= MOST_DOTS);
        let pages = domains.map(|domain| format!("{domain}{}", self.path()));
        pages
            .flat_map(|page| {
                self.parameters().map(move |parameter| Self::Site(with_parameter(&page, parameter)))
            })
            .collect()
    }

    /// A link is not made another page by a further parameter.
    pub(super) fn has_query_of(&self, entry: &Self) -> bool {
        entry.parameters().all(|wanted| self.parameters().any(|own| own == wanted))
    }

    fn page_and_query(&self) -> (&str, &str) {
        let Self::Site(site) = self else { return ("", "") };
        site.split_once('?').map_or((site, ""), |(page, query)| (page.trim_end_matches('/'), query))
    }

    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.page_and_query().1.split('&').filter(|parameter| !parameter.is_empty())
    }

    fn path(&self) -> &str {
        &self.page_and_query().0[self.host().len()..]
    }

    fn domains(&self) -> impl Iterator<Item = &str> {
        let host = self.host();
        let starts = [0].into_iter().chain(host.match_indices('.').map(|(at, _)| at + 1));
        starts.map(move |at| &host[at..]).filter(|domain| domain.contains('.'))
    }

    pub(super) fn host(&self) -> &str {
        match self {
            Self::Address(_) => "",
            Self::Site(site) => site.split('/').next().unwrap_or_default(),
        }
    }

    /// Among the parents of one asset, a greater one names it more closely.
    pub(super) fn closeness(&self) -> (usize, usize) {
        match self {
            Self::Address(_) => (0, 0),
            Self::Site(site) => (site.len() - self.host().len(), self.host().len()),
        }
    }
}

impl FromStr for Screened {
    type Err = Refusal;

    fn from_str(written: &str) -> Result<Self, Refusal> {
        let text = clean(written, usize::MAX);
        let text = text.trim_matches(['<', '>', '"', '\'', '`', ' ']);
        // CAIP-10 names a chain, but whoever has a key has it on every chain.
        let is_caip = text.get(..7).is_some_and(|scheme| scheme.eq_ignore_ascii_case("eip155:"));
        let bare = if is_caip { text.rsplit(':').next().unwrap_or_default() } else { text };
        if is_caip || (Address::is_attempted(bare) && !bare.contains('.')) {
            return bare.parse().map(Self::Address);
        }
        site(text).map(Self::Site).ok_or_else(|| {
            ErrorCode::InvalidInput.because(format!("{} is neither an address nor a site.", quoted(written)))
        })
    }
}

fn site(text: &str) -> Option<String> {
    // Reports write a dangerous link so that it cannot be clicked.
    let text = text.replace("[.]", ".").replace("(.)", ".").replace("[:]", ":");
    let after_scheme = text
        .split_once("://")
        .filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .map(|(_, rest)| rest);
    let rest = after_scheme.unwrap_or(&text).trim_start_matches("*.").trim_start_matches('.');
    let url = Url::parse(&format!("https://{rest}")).ok().filter(|_| !rest.contains(' '))?;
    // With no scheme, these are an email address and a number.
    let is_other = !url.username().is_empty()
        || matches!(url.host()?, Host::Ipv4(number) if !rest.starts_with(&number.to_string()));
    let mut host = url.host_str()?.trim_end_matches('.');
    while let Some(parent) = host.strip_prefix("www.").filter(|parent| parent.contains('.')) {
        host = parent;
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let is_host = host.contains('.') && host.len() <= MAX_HOST_BYTES && host.split('.').all(is_label);
    let folders = url
        .path_segments()?
        .filter(|segment| !segment.is_empty())
        .map(|segment| escaped(&Cow::from(percent_decode_str(segment))));
    let page =
        [host.to_owned()].into_iter().chain(folders).collect::<Vec<_>>().join("/").to_ascii_lowercase();
    // With as many parameters as fit, which must be one if there are any.
    let mut parameters = query::parameters(&url).into_iter();
    let mut site = parameters.next().map_or_else(|| page.clone(), |first| with_parameter(&page, &first));
    for parameter in parameters {
        site = Some(with_parameter(&site, &parameter))
            .filter(|longer| longer.len() <= MAX_SITE_BYTES)
            .unwrap_or(site);
    }
    (is_host && (after_scheme.is_some() || !is_other) && site.len() <= MAX_SITE_BYTES).then_some(site)
}

fn with_parameter(site: &str, parameter: &str) -> String {
    let joint = match site {
        _ if site.contains('?') => "&",
        _ if site.contains('/') => "?",
        _ => "/?",
    };
    format!("{site}{joint}{parameter}")
}

/// `%63laim` is `claim`. All but letters, digits and a few marks is escaped, so that it reads back as itself.
pub(super) fn escaped(bytes: &[u8]) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'@');
    percent_encode(bytes, ESCAPED).to_string()
}

impl fmt::Display for Screened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Site(site) => site.fmt(f),
        }
    }
}

json_text!(Screened);
sql_text!(Screened);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spelled(text: &str) -> String {
        text.parse::<Screened>().map_or_else(|refusal| refusal.message, |asset| asset.to_string())
    }

    #[test]
    fn a_site_is_the_same_however_it_is_written() {
        let spellings = "bücher.example BÜCHER.Example. xn--bcher-kva.example XN--BCHER-KVA.EXAMPLE www.bücher.example \
            HTTPS://WWW.bücher.example:8443/?# hxxps[:]//bücher[.]example/ *.bücher.example <http://bücher.example> \
            https://bank.example@bücher.example bü\u{200b}cher。example //bücher.example";
        for text in spellings.split_whitespace() {
            assert_eq!(spelled(text), "xn--bcher-kva.example", "{text}");
        }
        assert_eq!(spelled("https://Sites.example//View/x/../%43laim/#top"), "sites.example/view/claim");
        assert_eq!(spelled("Video.example?V=%31&utm_source=x&a=b+c#top"), "video.example/?a=b%20c&v=1");
        assert_eq!([spelled("www.example"), spelled("0x.example")], ["www.example", "0x.example"]);
    }

    #[test]
    fn what_only_looks_like_a_site_is_refused() {
        for text in [
            "",
            "MEME",
            "1.5",
            "1.11111E+39",
            "me@mail.example",
            "a.example b.example",
            "a..example",
            "01/02/2027",
        ] {
            assert!(spelled(text).contains("neither"), "{text}");
        }
        assert!(spelled("0x1234").contains("40 hexadecimal"));
        let address = format!("0x{}", "1".repeat(40));
        assert_eq!(spelled(&format!(" eip155:56:{address}")), address);
    }

    #[test]
    fn parents_are_whole_labels_and_folders_and_never_a_top_level_domain() {
        let parents = "a.b.example/x/y".parse::<Screened>().unwrap().with_parents();
        assert_eq!(
            parents.iter().map(Screened::to_string).collect::<Vec<_>>().join(" "),
            "a.b.example a.b.example/x a.b.example/x/y b.example b.example/x b.example/x/y"
        );
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 3_000, ..crate::seeded() })]

        #[test]
        fn what_is_stored_reads_back_as_itself(text in "(https://|www\\.|\\*\\.)?[a-cü0x_.-]{1,8}\\.[a-c0-9]{1,3}(/([a-cA/%.2e'\"<`:()\\[\\]\\\\é]|\\[\\.\\]){0,12})?([?#]([a-cA/%2e=&#+!é]|utm_){0,10})?") {
            if let Ok(asset) = text.parse::<Screened>() {
                prop_assert_eq!(asset.to_string().parse(), Ok(asset));
            }
        }
    }
}

//! Where an anonymous request comes from.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{HeaderMap, request::Parts},
};
use countersign_rules::refusal::Refusal;
use ipnet::IpNet;

use crate::{App, failure::Failure};

/// Who is believed when they say, in `X-Forwarded-For`, whom they forward for.
#[derive(Clone, Debug, Default)]
pub enum TrustedProxies {
    /// One proxy, on this machine.
    #[default]
    Loopback,
    /// One proxy, on this machine or at a private address, as in front of a container.
    Private,
    /// Any number of these, one behind another.
    Listed(Vec<IpNet>),
}

impl FromStr for TrustedProxies {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |item: &str| item.parse().or_else(|_| item.parse::<IpAddr>().map(IpNet::from)).ok();
        match text.trim().to_ascii_lowercase().as_str() {
            "loopback" => Ok(Self::Loopback),
            "private" => Ok(Self::Private),
            "none" => Ok(Self::Listed(Vec::new())),
            list => {
                let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
                items.map(range).collect::<Option<_>>().map(Self::Listed).ok_or(
                    "give loopback, private, none, or IP addresses or ranges such as 10.0.0.0/8, separated by commas",
                )
            }
        }
    }
}

impl TrustedProxies {
    /// Unless the operator has named the proxies, only the one that connected is believed. A visitor can have a
    /// private address too, and must not be taken for a second proxy.
    fn believe(&self, speaker: IpAddr, is_peer: bool) -> bool {
        let is_private = match speaker {
            IpAddr::V4(address) => address.is_private(),
            IpAddr::V6(address) => address.is_unique_local(),
        };
        match self {
            Self::Loopback => is_peer && speaker.is_loopback(),
            Self::Private => is_peer && (speaker.is_loopback() || is_private),
            Self::Listed(ranges) => ranges.iter().any(|range| range.contains(&speaker)),
        }
    }
}

/// For IPv6 it is the /64, since one subscriber has the whole of that.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

impl ClientAddress {
    pub fn of(app: &App, parts: &Parts) -> Result<Self, Refusal> {
        let ConnectInfo(peer) = parts
            .extensions
            .get::<ConnectInfo<SocketAddr>>()
            .ok_or_else(|| Refusal::internal("the router is served without connection info"))?;
        Ok(Self(resolve(peer.ip(), &parts.headers, &app.settings.trusted_proxies)))
    }
}

impl FromRequestParts<std::sync::Arc<App>> for ClientAddress {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &std::sync::Arc<App>) -> Result<Self, Failure> {
        Ok(Self::of(app, parts)?)
    }
}

/// Each proxy appends whom it heard from, so the list is read from its end, and only for as long as the speaker is ours.
fn resolve(peer: IpAddr, headers: &HeaderMap, trusted: &TrustedProxies) -> IpAddr {
    let lists = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lists.flat_map(|list| list.as_bytes().rsplit(|byte| *byte == b',')).map(parse_hop);
    let (mut address, mut is_peer) = (peer.to_canonical(), true);
    while trusted.believe(address, is_peer)
        && let Some(Some(hop)) = hops.next()
    {
        (address, is_peer) = (hop.to_canonical(), false);
    }
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_that_is_not_named_speaks_only_for_whoever_reached_it() {
        for (setting, peer, list, client) in [
            ("loopback", "127.0.0.1", "192.0.2.66, 198.51.100.1", "198.51.100.1"),
            ("loopback", "::1", "192.0.2.66, 127.0.0.1", "127.0.0.1"),
            ("loopback", "172.18.0.1", "198.51.100.1", "172.18.0.1"),
            (" Private", "::ffff:172.18.0.1", "192.0.2.66, 192.168.1.7", "192.168.1.7"),
            ("private", "203.0.113.9", "198.51.100.1", "203.0.113.9"),
            ("none", "127.0.0.1", "198.51.100.1", "127.0.0.1"),
        ] {
            let headers = [("x-forwarded-for".parse().unwrap(), list.parse().unwrap())].into_iter().collect();
            let resolved = resolve(peer.parse().unwrap(), &headers, &setting.parse().unwrap());
            assert_eq!(resolved.to_string(), client, "{setting} {peer} {list}");
        }
        assert!("private, 10.0.0.1".parse::<TrustedProxies>().is_err());
    }

    #[test]
    fn only_our_own_proxies_are_believed() {
        let cases = [
            ("203.0.113.9", &["198.51.100.1"][..], "203.0.113.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.66, 198.51.100.1"], "198.51.100.1"),
            ("::ffff:10.0.0.1", &["192.0.2.66", "198.51.100.1:4711 , 10.0.0.2"], "198.51.100.1"),
            ("10.0.0.1", &["192.0.2.66, unknown"], "10.0.0.1"),
            ("10.0.0.1", &["2001:db8:1:2:3:4:5:6"], "2001:db8:1:2::"),
        ];
        for (peer, lists, client) in cases {
            let headers = lists
                .iter()
                .map(|list| ("x-forwarded-for".parse().unwrap(), list.parse().unwrap()))
                .collect();
            let resolved = resolve(peer.parse().unwrap(), &headers, &"10.0.0.0/8".parse().unwrap());
            assert_eq!(resolved.to_string(), client, "{peer} {lists:?}");
        }
    }
}

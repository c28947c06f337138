//! What can be told of an address from its code, a few storage slots and its answers.

use alloy::{
    hex,
    primitives::{B256, Bytes, FixedBytes, U256, keccak256},
};
use countersign_rules::{address::Address, refusal::Refusal, report::Warning};
use serde::Serialize;
use serde_json::json;

use super::{Power, powers};
use crate::{
    Chain,
    abi::{Beacon, Erc20, Erc165, Ownable, StockToken},
    node::multicall::{decode, read},
};

const INTERFACES: [(&str, [u8; 4]); 3] =
    [("ERC-721", hex!("80ac58cd")), ("ERC-1155", hex!("d9b67a26")), ("ERC-2981", hex!("2a55205a"))];

/// All the code that one of Base's B20 tokens has. The node itself runs it.
const BUILT_INTO_NODE: [u8; 1] = [0xef];

pub struct Inspection {
    pub code_bytes: usize,
    pub proxy: Option<Proxy>,
    pub standards: Vec<&'static str>,
    /// The zero address if it was given up.
    pub owner: Option<Address>,
    /// `None` if it has no bytecode to tell them from.
    pub powers: Option<Vec<Power>>,
}

#[derive(Clone, Copy, Debug, Serialize, schemars::JsonSchema)]
pub struct Proxy {
    /// eip1967, beacon, eip1822, zeppelinos, eip1167 or eip7702.
    pub kind: &'static str,
    /// Whose code it runs.
    pub implementation: Address,
    pub admin: Option<Address>,
    pub upgradeable: bool,
}

impl Inspection {
    pub fn unknown_powers(&self) -> Option<Warning> {
        let message = "It is built into the chain and has no bytecode, so its powers are unknown. Its issuer may be able to mint, pause, seize and block.";
        self.powers.is_none().then(|| Warning::new("powers_unknown", message))
    }
}

impl Chain {
    pub async fn inspect(&self, address: Address) -> Result<Inspection, Refusal> {
        let code = self.code(address).await?;
        let mut inspection = Inspection {
            code_bytes: code.len(),
            proxy: None,
            standards: Vec::new(),
            owner: None,
            powers: Some(Vec::new()),
        };
        if code.is_empty() {
            return Ok(inspection);
        }
        (inspection.proxy, (inspection.standards, inspection.owner)) =
            futures::try_join!(self.proxy(address, &code), self.answers(address))?;
        let logic = match inspection.proxy {
            Some(proxy) => self.code(proxy.implementation).await?,
            None => code,
        };
        inspection.powers = (logic[..] != BUILT_INTO_NODE).then(|| powers::in_code(&logic));
        if let Some(powers) = &mut inspection.powers
            && inspection.proxy.is_some_and(|proxy| proxy.upgradeable)
            && !powers.contains(&Power::Upgrade)
        {
            powers.push(Power::Upgrade);
        }
        Ok(inspection)
    }

    async fn proxy(&self, address: Address, code: &Bytes) -> Result<Option<Proxy>, Refusal> {
        let named = |prefix: &[u8], suffix: &[u8]| {
            alloy::primitives::Address::try_from(code.strip_prefix(prefix)?.strip_suffix(suffix)?)
                .ok()
                .map(Address)
        };
        let delegate = named(&hex!("ef0100"), &[]).map(|to| ("eip7702", to));
        let clone = named(&hex!("363d3d373d3d3d363d73"), &hex!("5af43d82803e903d91602b57fd5bf3"))
            .map(|to| ("eip1167", to));
        if let Some((kind, implementation)) = delegate.or(clone) {
            return Ok(Some(Proxy { kind, implementation, admin: None, upgradeable: delegate.is_some() }));
        }
        let slot = |name: &str, less: u64| {
            self.stored_address(address, (U256::from_be_bytes(keccak256(name).0) - U256::from(less)).into())
        };
        let (direct, beacon, admin, eip1822, zeppelinos) = futures::try_join!(
            slot("eip1967.proxy.implementation", 1),
            slot("eip1967.proxy.beacon", 1),
            slot("eip1967.proxy.admin", 1),
            slot("PROXIABLE", 0),
            slot("org.zeppelinos.proxy.implementation", 0),
        )?;
        let of_beacon = match beacon {
            Some(beacon) => self.call(beacon, &Beacon::implementationCall {}).await?.map(Address),
            None => None,
        };
        let found =
            [("eip1967", direct), ("beacon", of_beacon), ("eip1822", eip1822), ("zeppelinos", zeppelinos)];
        Ok(found.into_iter().find_map(|(kind, implementation)| {
            Some(Proxy { kind, implementation: implementation?, admin, upgradeable: true })
        }))
    }

    async fn stored_address(&self, contract: Address, slot: B256) -> Result<Option<Address>, Refusal> {
        let word: U256 = self.read_state("eth_getStorageAt", vec![json!(contract), json!(slot)]).await?;
        Ok((!word.is_zero()).then(|| Address(alloy::primitives::Address::from_word(word.into()))))
    }

    async fn answers(&self, address: Address) -> Result<(Vec<&'static str>, Option<Address>), Refusal> {
        let (nobody, supports) = (Address::ZERO.0, |id: [u8; 4]| {
            read(address, &Erc165::supportsInterfaceCall { id: FixedBytes(id) })
        });
        let mut reads = vec![
            read(address, &Ownable::ownerCall {}),
            read(address, &Erc20::totalSupplyCall {}),
            read(address, &Erc20::allowanceCall { owner: nobody, spender: nobody }),
            read(address, &StockToken::uiMultiplierCall {}),
            supports(hex!("01ffc9a7")),
            supports(hex!("ffffffff")),
        ];
        reads.extend(INTERFACES.map(|(_, id)| supports(id)));
        let answers = self.read_untrusted(reads.into_iter().map(|one| vec![one]).collect()).await?.concat();
        let has_number = |at: usize| decode::<Erc20::totalSupplyCall>(&answers[at]).is_some();
        let says = |at: usize| decode::<Erc165::supportsInterfaceCall>(&answers[at]);
        // A contract that says yes to everything does not follow ERC-165.
        let is_erc165 = says(4) == Some(true) && says(5) == Some(false);
        let is_erc20 = has_number(1) && has_number(2);
        let probed = [("ERC-20", is_erc20), ("ERC-8056", is_erc20 && has_number(3)), ("ERC-165", is_erc165)];
        let declared =
            INTERFACES.iter().zip(6..).map(|((name, _), at)| (*name, is_erc165 && says(at) == Some(true)));
        let standards =
            probed.into_iter().chain(declared).filter(|(_, has)| *has).map(|(name, _)| name).collect();
        Ok((standards, decode::<Ownable::ownerCall>(&answers[0]).map(Address)))
    }
}

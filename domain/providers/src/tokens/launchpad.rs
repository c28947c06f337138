//! Our own contract, `contracts/Launchpad.sol`. Its address follows from its code and the chain's Uniswap, so anyone
//! may deploy it, and code at that address can be nothing else.

use alloy::{
    primitives::{B256, Log, U64, U160, U256, address, hex},
    sol,
    sol_types::{SolCall, SolValue},
};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    plan::Call,
    refusal::{ErrorCode, Refusal},
};
use serde_json::json;

use crate::{
    Chain,
    chain::contracts::ChainInfo,
    node::{
        multicall::{decode, read},
        simulation::request,
    },
    tokens::logs::event,
};

sol! {
    event Launched(address indexed token, address indexed creator, address pool);
    function launch(string name, string symbol, uint256 supply, uint160 sqrtPriceX96, bytes32 seed, uint256 deadline) payable returns (address);
    function claim(address token) returns (uint256 coins, uint256 tokens);
    function launches(address token) returns (address creator, uint256 position, uint256 coins, uint256 tokens);
    function tokensOf(address creator) returns (address[]);
}

/// The deterministic deployment proxy, which most chains have.
pub const DEPLOYER: Address = Address(address!("0x4e59b44847b379578588920cA78FbF26c0B4956C"));

pub struct Launchpad {
    pub address: Address,
    creation_code: Vec<u8>,
}

pub struct NewToken {
    pub name: String,
    pub symbol: String,
    pub supply: Amount,
    pub opening_price: U160,
    pub seed: Hash,
    pub first_buy: Amount,
}

/// In the wrapped coin and in the token.
#[derive(Clone, Copy, Default)]
pub struct Fees {
    pub coins: Amount,
    pub tokens: Amount,
}

pub struct Earnings {
    pub token: Address,
    pub claimed: Fees,
    pub unclaimed: Fees,
}

impl Launchpad {
    pub fn of(info: &ChainInfo) -> Option<Self> {
        let v3 = info.v3.first().filter(|_| info.launches)?;
        let code = hex::decode(include_str!("../../contracts/Launchpad.hex").trim()).ok()?;
        let arguments =
            (v3.factory.0, v3.position_manager.0, v3.router.0, info.wrapped_native.0).abi_encode();
        let creation_code = [code, arguments].concat();
        Some(Self {
            address: Address(DEPLOYER.0.create2_from_code(B256::ZERO, &creation_code)),
            creation_code,
        })
    }

    pub fn deployment(&self) -> Call {
        Call {
            to: DEPLOYER,
            value: Amount::ZERO,
            data: [&B256::ZERO[..], &self.creation_code].concat().into(),
        }
    }

    pub fn launch(&self, token: NewToken, deadline: u64) -> Call {
        let NewToken { name, symbol, supply, opening_price, seed, first_buy } = token;
        let call = launchCall {
            name,
            symbol,
            supply: supply.0,
            sqrtPriceX96: opening_price,
            seed: seed.0,
            deadline: U256::from(deadline),
        };
        Call { to: self.address, value: first_buy, data: call.abi_encode().into() }
    }

    pub fn claim(&self, token: Address) -> Call {
        Call { to: self.address, value: Amount::ZERO, data: claimCall { token: token.0 }.abi_encode().into() }
    }

    /// The token, if the call was a launch. Any contract can log that it launched one, and only ours is believed.
    pub(crate) fn launched(&self, call: &Call, logs: &[Log]) -> Option<Address> {
        let own = logs.iter().filter(|log| call.to == self.address && log.address == self.address.0);
        own.filter_map(|log| event::<Launched>(log, 3)).map(|launched| Address(launched.token)).next()
    }
}

impl Chain {
    pub async fn has_code(&self, address: Address) -> Result<bool, Refusal> {
        Ok(!self.code(address).await?.is_empty())
    }

    /// Once it has been deployed.
    pub async fn deployed_launchpad(&self) -> Result<&Launchpad, Refusal> {
        let lacking = || {
            ErrorCode::NotConfigured.because(format!(
                "Launches are not set up on {}. Ask this server's operator.",
                self.info.name
            ))
        };
        let launchpad = self.launchpad.as_ref().ok_or_else(lacking)?;
        let look = async || if self.has_code(launchpad.address).await? { Ok(()) } else { Err(lacking()) };
        self.launchpad_seen.get_or_try_init(look).await.map(|()| launchpad)
    }

    /// As far as this process has seen.
    pub fn has_launchpad(&self) -> bool {
        self.launchpad_seen.initialized()
    }

    /// Where the token would be made just now. `None` if the launch would fail.
    pub async fn foresee_launch(&self, creator: Address, launch: &Call) -> Result<Option<Address>, Refusal> {
        let outcome = self.run_calls(vec![request(creator, launch)], json!({})).await?.pop();
        let made = outcome.filter(|outcome| outcome.status == U64::ONE);
        Ok(made.and_then(|outcome| launchCall::abi_decode_returns(&outcome.return_data).ok()).map(Address))
    }

    /// The oldest first.
    pub async fn launched_by(&self, creator: Address) -> Result<Vec<Address>, Refusal> {
        let tokens =
            self.call(self.deployed_launchpad().await?.address, &tokensOfCall { creator: creator.0 }).await?;
        Ok(tokens
            .ok_or_else(|| self.read_failed("tokensOf", &"no answer"))?
            .into_iter()
            .map(Address)
            .collect())
    }

    /// Of tokens that the creator launched. Only a claim tells what a position is owed, so each is simulated.
    pub async fn earnings(&self, creator: Address, tokens: &[Address]) -> Result<Vec<Earnings>, Refusal> {
        let launchpad = self.deployed_launchpad().await?;
        if tokens.is_empty() {
            return Ok(Vec::new());
        }
        let (records, claims) = futures::try_join!(
            self.read_all(
                tokens
                    .iter()
                    .map(|token| read(launchpad.address, &launchesCall { token: token.0 }))
                    .collect()
            ),
            self.run_calls(
                tokens.iter().map(|token| request(creator, &launchpad.claim(*token))).collect(),
                json!({})
            )
        )?;
        let fees = |coins, tokens| Fees { coins: Amount(coins), tokens: Amount(tokens) };
        let all = tokens.iter().zip(&records).zip(claims).map(|((token, record), claim)| {
            let record = decode::<launchesCall>(record)?;
            let owed = claimCall::abi_decode_returns(&claim.return_data)
                .ok()
                .filter(|_| claim.status == U64::ONE)?;
            Some(Earnings {
                token: *token,
                claimed: fees(record.coins, record.tokens),
                unclaimed: fees(owed.coins, owed.tokens),
            })
        });
        all.collect::<Option<_>>().ok_or_else(|| self.read_failed("claim", &"no answer"))
    }
}

#[cfg(test)]
mod tests {
    use alloy::sol_types::SolEvent;

    use super::*;

    #[test]
    fn only_our_contract_is_believed_about_a_launch() {
        let [ours, imitation, token] = [1, 2, 3].map(|byte| Address([byte; 20].into()));
        let launchpad = Launchpad { address: ours, creation_code: Vec::new() };
        let told_by = |contract: Address| {
            let call = Call { to: contract, value: Amount::ZERO, data: launchCall::SELECTOR.into() };
            let data = Launched { token: token.0, creator: token.0, pool: token.0 }.encode_log_data();
            launchpad.launched(&call, &[Log { address: contract.0, data }])
        };
        assert_eq!((told_by(ours), told_by(imitation)), (Some(token), None));
    }
}

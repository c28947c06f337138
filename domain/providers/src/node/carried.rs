//! Finds a wallet's own part in a transaction that somebody else sent for it: a Safe's transaction, or an ERC-4337
//! operation in a bundle.

use std::ops::RangeInclusive;

use alloy::{
    primitives::{Bytes, Log, U256, address, keccak256},
    sol_types::{SolCall, SolEvent},
};
use countersign_rules::{
    address::{Address, Hash},
    plan::Call,
    refusal::Refusal,
};
use serde_json::json;

use crate::{
    Chain,
    node::{ledger::Transaction, receipt::Receipt},
    tokens::logs::{self, event},
};

/// Versions 0.6 to 0.9, each at the same address on every chain.
const ENTRY_POINTS: [alloy::primitives::Address; 4] = [
    address!("0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789"),
    address!("0x0000000071727De22E5E9d8BAf0edAc6f37da032"),
    address!("0x4337084D9E255Ff0702461CF8895CE9E3b5Ff108"),
    address!("0x433709009b8330fda32311df1c2afa402ed8d009"),
];
const SAFE_SUCCESS: &str = "ExecutionSuccess(bytes32,uint256)";
const SAFE_FAILURE: &str = "ExecutionFailure(bytes32,uint256)";

#[allow(clippy::too_many_arguments, reason = "the macro makes a constructor for each")]
mod abi {
    alloy::sol! {
        function execTransaction(
            address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas, uint256 gasPrice,
            address gasToken, address refundReceiver, bytes signatures
        );

        event BeforeExecution();
        event UserOperationEvent(
            bytes32 indexed hash, address indexed sender, address indexed paymaster, uint256 nonce, bool success,
            uint256 cost, uint256 gasUsed
        );

        interface Packed {
            struct Operation {
                address sender; uint256 nonce; bytes initCode; bytes callData; bytes32 gasLimits; uint256 preVerificationGas;
                bytes32 gasFees; bytes paymasterAndData; bytes signature;
            }
            function handleOps(Operation[] operations, address beneficiary);
        }

        interface First {
            struct Operation {
                address sender; uint256 nonce; bytes initCode; bytes callData; uint256 callGas; uint256 verificationGas;
                uint256 preVerificationGas; uint256 maxFee; uint256 maxTip; bytes paymasterAndData; bytes signature;
            }
            function handleOps(Operation[] operations, address beneficiary);
        }
    }
}

/// Whether bytes that a wallet has authorised have the call in them. Each kind of wallet encodes a batch in its own way,
/// and all of them keep a call's data whole, and put a payment's amount straight after its recipient.
pub(super) fn holds(bytes: &[u8], call: &Call) -> bool {
    let has = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    match call.data.is_empty() {
        true => has(&[call.to.0.as_slice(), &call.value.0.to_be_bytes::<32>()].concat()),
        false => has(call.to.0.as_slice()) && has(&call.data),
    }
}

fn operation_event(log: &Log) -> Option<abi::UserOperationEvent> {
    event(log, 4).filter(|_| ENTRY_POINTS.contains(&log.address))
}

impl Transaction {
    /// False where its receipt need not be read to tell.
    pub fn may_carry(&self, call: &Call) -> bool {
        self.wraps(call) || (self.to != Some(call.to) && holds(&self.input, call))
    }

    /// The receipt as it would be had the wallet sent the call alone, if the wallet itself authorised the call.
    pub fn part_of(&self, wallet: Address, call: &Call, receipt: &Receipt) -> Option<Receipt> {
        match self.to? {
            to if to == wallet => self.safes_part(wallet, call, receipt),
            to if ENTRY_POINTS.contains(&to.0) => self.operations_part(wallet, call, receipt),
            _ => None,
        }
    }

    /// One that reverts as a whole logs nothing. It has not used the Safe's nonce, and can be sent again.
    fn safes_part(&self, safe: Address, call: &Call, receipt: &Receipt) -> Option<Receipt> {
        let signed = abi::execTransactionCall::abi_decode(&self.input).ok()?;
        let has_call = match signed.operation {
            0 => (signed.to, signed.value, &signed.data) == (call.to.0, call.value.0, &call.data),
            _ => holds(&signed.data, call),
        };
        let [success, failure] = [SAFE_SUCCESS, SAFE_FAILURE].map(keccak256);
        let mut own =
            receipt.logs.iter().filter(|log| log.address == safe.0).filter_map(|log| log.topics().first());
        let ending = own.rfind(|topic| [success, failure].contains(topic))?;
        has_call.then(|| Receipt { succeeded: *ending == success, ..receipt.clone() })
    }

    fn operations_part(&self, wallet: Address, call: &Call, receipt: &Receipt) -> Option<Receipt> {
        let all: Vec<(_, U256, Bytes)> = match abi::Packed::handleOpsCall::abi_decode(&self.input) {
            Ok(bundle) => {
                bundle.operations.into_iter().map(|one| (one.sender, one.nonce, one.callData)).collect()
            }
            Err(_) => (abi::First::handleOpsCall::abi_decode(&self.input).ok()?.operations.into_iter())
                .map(|one| (one.sender, one.nonce, one.callData))
                .collect(),
        };
        let (_, nonce, _) =
            all.into_iter().find(|(sender, _, data)| *sender == wallet.0 && holds(data, call))?;
        let (end, ending) = receipt.logs.iter().enumerate().find_map(|(at, log)| {
            operation_event(log)
                .filter(|one| (one.sender, one.nonce) == (wallet.0, nonce))
                .map(|one| (at, one))
        })?;
        let is_boundary = |log: &Log| {
            operation_event(log).is_some()
                || (ENTRY_POINTS.contains(&log.address)
                    && log.topics() == [abi::BeforeExecution::SIGNATURE_HASH])
        };
        let start = receipt.logs[..end].iter().rposition(is_boundary).map_or(0, |before| before + 1);
        Some(Receipt {
            succeeded: ending.success,
            logs: receipt.logs[start..=end].to_vec(),
            // Whoever is its sender has paid its fee.
            from: if ending.paymaster.is_zero() { wallet } else { Address(ending.paymaster) },
            gas_used: ending.gasUsed,
            effective_gas_price: ending.cost.checked_div(ending.gasUsed).unwrap_or_default(),
            // The bundler has paid that, and counted it in the cost.
            charged: Default::default(),
            ..receipt.clone()
        })
    }
}

impl Receipt {
    /// Or approved one. What only the native coin did leaves no log, and so is no evidence.
    pub fn has_moved_a_token_of(&self, wallet: Address) -> bool {
        logs::transfers_in(&self.logs).iter().any(|one| one.from == wallet || one.to == wallet)
            || self.logs.iter().any(|log| logs::approval(log, wallet).is_some())
    }

    /// Such an operation pays its fee out of the wallet's balance while it runs.
    pub(super) fn has_an_operation(&self) -> bool {
        self.logs.iter().any(|log| operation_event(log).is_some())
    }
}

impl Chain {
    /// Those in which a Safe or an ERC-4337 account did something of its own, or failed to.
    pub async fn transactions_for(
        &self,
        wallet: Address,
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<Hash>, Refusal> {
        let of_safe =
            json!({ "address": wallet, "topics": [[keccak256(SAFE_SUCCESS), keccak256(SAFE_FAILURE)]] });
        let topics = json!([abi::UserOperationEvent::SIGNATURE_HASH, null, wallet.0.into_word()]);
        let (safes, operations) = futures::try_join!(
            self.transactions_logging(of_safe, blocks.clone()),
            self.transactions_logging(json!({ "address": ENTRY_POINTS, "topics": topics }), blocks)
        )?;
        Ok([safes, operations].concat())
    }
}

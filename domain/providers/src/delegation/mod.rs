//! MetaMask's delegation framework 1.3.0, which enforces periodic grants and lets a spender batch its calls. Its
//! contracts have the same addresses on every chain.

mod calls;
mod context;
mod standing;

use alloy::primitives::{Bytes, address};
pub use calls::{batch, mark, pull, revocation};
pub use context::{allowance_grant, periodic_grant};
use countersign_rules::address::Address;

pub const MANAGER: Address = Address(address!("0xdb9B1e94B5b69Df7e401DDbedE43491141047dB3"));
/// The code that a plain account takes on by EIP-7702: the wallet's, and the spender's.
pub const DELEGATE: Address = Address(address!("0x63c0c19a282a1B52b07dD5a65b58948A07DAE32B"));
pub const TOKEN_PERIOD: Address = Address(address!("0x474e3Ae7E169e940607cC624Da8A15Eb120139aB"));
pub const COIN_PERIOD: Address = Address(address!("0x9BC0FAf4Aca5AE429F4c06aEEaC517520CB16BD9"));
pub const MOST_VALUE: Address = Address(address!("0x92Bf12322527cAA612fd31a0e810472BBB106A8F"));
pub const EXACT_CALLDATA: Address = Address(address!("0x99F2e9bF15ce5eC84685604836F71aB835DBBdED"));
pub const TIMESTAMP: Address = Address(address!("0x1046bb45C8d673d4ea75321280DB34899413c069"));
pub const NONCE: Address = Address(address!("0xDE4f2FAC4B3D87A1d9953Ca5FC09FCa7F366254f"));
pub const LIMITED_CALLS: Address = Address(address!("0x04658B29F6b82ed55274221a06Fc97D318E25416"));

alloy::sol! {
    struct Caveat { address enforcer; bytes terms; bytes args; }
    struct Delegation { address delegate; address delegator; bytes32 authority; Caveat[] caveats; uint256 salt; bytes signature; }
    struct Execution { address target; uint256 value; bytes callData; }

    // The manager's.
    function redeemDelegations(bytes[] contexts, bytes32[] modes, bytes[] executions);
    function disableDelegation(Delegation delegation);
    function disabledDelegations(bytes32 delegation) returns (bool);
    function paused() returns (bool);

    // The delegate's.
    function execute(bytes32 mode, bytes executions);
    function delegationManager() returns (address);

    // The enforcers'.
    function getAvailableAmount(bytes32 delegation, address manager, bytes terms) returns (uint256 amount, bool isNew, uint256 period);
    function currentNonce(address manager, address delegator) returns (uint256);
    function callCounts(address manager, bytes32 delegation) returns (uint256);
}

/// The code of an account that has taken on that contract's.
pub fn code_after_upgrade(delegate: Address) -> Bytes {
    [&[0xef, 0x01, 0x00], delegate.0.as_slice()].concat().into()
}

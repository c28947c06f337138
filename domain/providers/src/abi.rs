//! The parts of other people's contracts that we call or whose logs we read.

#![allow(clippy::too_many_arguments, reason = "the macro makes a constructor for each event")]

alloy::sol! {
    interface Multicall3 {
        struct Call3 { address target; bool allowFailure; bytes callData; }
        struct Result { bool success; bytes returnData; }
        function aggregate3(Call3[] calls) returns (Result[] results);
        function getEthBalance(address holder) returns (uint256 balance);
        function getCurrentBlockTimestamp() returns (uint256 timestamp);
    }

    interface Erc20 {
        event Transfer(address indexed from, address indexed to, uint256 value);
        event Approval(address indexed owner, address indexed spender, uint256 value);
        function name() returns (string);
        function symbol() returns (string);
        function decimals() returns (uint256);
        function totalSupply() returns (uint256);
        function balanceOf(address holder) returns (uint256);
        function allowance(address owner, address spender) returns (uint256);
        function transfer(address to, uint256 value);
        function transferFrom(address from, address to, uint256 value);
        function approve(address spender, uint256 value);
    }

    interface Erc721 {
        event Transfer(address indexed from, address indexed to, uint256 indexed tokenId);
        event Approval(address indexed owner, address indexed approved, uint256 indexed tokenId);
        event ApprovalForAll(address indexed owner, address indexed operator, bool approved);
        event MetadataUpdate(uint256 tokenId);
        event BatchMetadataUpdate(uint256 first, uint256 last);
        function ownerOf(uint256 tokenId) returns (address);
        function tokenURI(uint256 tokenId) returns (string);
        function maxSupply() returns (uint256);
        function getApproved(uint256 tokenId) returns (address);
        function isApprovedForAll(address owner, address operator) returns (bool);
        function approve(address to, uint256 tokenId);
        function setApprovalForAll(address operator, bool approved);
        function safeTransferFrom(address from, address to, uint256 tokenId);
        function getMintStats(address minter) returns (uint256 minted, uint256 supply, uint256 maxSupply);
    }

    interface Erc1155 {
        event TransferSingle(address indexed operator, address indexed from, address indexed to, uint256 id, uint256 value);
        event TransferBatch(address indexed operator, address indexed from, address indexed to, uint256[] ids, uint256[] values);
        event URI(string value, uint256 indexed id);
        function balanceOf(address holder, uint256 id) returns (uint256);
        function uri(uint256 id) returns (string);
        function safeTransferFrom(address from, address to, uint256 id, uint256 value, bytes data);
    }

    interface Seaport {
        struct OfferItem { uint8 itemType; address token; uint256 identifierOrCriteria; uint256 startAmount; uint256 endAmount; }
        struct ConsiderationItem { uint8 itemType; address token; uint256 identifierOrCriteria; uint256 startAmount; uint256 endAmount; address recipient; }
        // In a fill, Seaport reads the last field as the number of considerations that were signed.
        struct OrderComponents {
            address offerer; address zone; OfferItem[] offer; ConsiderationItem[] consideration; uint8 orderType;
            uint256 startTime; uint256 endTime; bytes32 zoneHash; uint256 salt; bytes32 conduitKey; uint256 counter;
        }
        struct AdvancedOrder { OrderComponents parameters; uint120 numerator; uint120 denominator; bytes signature; bytes extraData; }
        struct CriteriaResolver { uint256 orderIndex; uint8 side; uint256 index; uint256 identifier; bytes32[] criteriaProof; }
        struct Component { uint256 orderIndex; uint256 itemIndex; }
        struct Fulfillment { Component[] offerComponents; Component[] considerationComponents; }
        struct SpentItem { uint8 itemType; address token; uint256 identifier; uint256 amount; }
        struct ReceivedItem { uint8 itemType; address token; uint256 identifier; uint256 amount; address recipient; }
        event OrderFulfilled(bytes32 orderHash, address indexed offerer, address indexed zone, address recipient, SpentItem[] offer, ReceivedItem[] consideration);
        event OrdersMatched(bytes32[] orderHashes);
        event OrderCancelled(bytes32 orderHash, address indexed offerer, address indexed zone);
        event CounterIncremented(uint256 newCounter, address indexed offerer);
        function fulfillAvailableAdvancedOrders(
            AdvancedOrder[] orders, CriteriaResolver[] resolvers, Component[][] offers, Component[][] considerations,
            bytes32 conduitKey, address recipient, uint256 maximumFulfilled
        );
        function matchAdvancedOrders(AdvancedOrder[] orders, CriteriaResolver[] resolvers, Fulfillment[] fulfillments, address recipient);
        function cancel(OrderComponents[] orders);
        function getOrderStatus(bytes32 orderHash) returns (bool isValidated, bool isCancelled, uint256 filled, uint256 size);
        function getCounter(address offerer) returns (uint256);
    }

    interface SeaDrop {
        struct PublicDrop { uint80 mintPrice; uint48 startTime; uint48 endTime; uint16 perWallet; uint16 feeBps; bool restrictFeeRecipients; }
        event PublicDropUpdated(address indexed nft, PublicDrop drop);
        event SeaDropMint(address indexed nft, address indexed minter, address indexed feeRecipient, address payer, uint256 quantity, uint256 unitPrice, uint256 feeBps, uint256 stage);
        function getPublicDrop(address nft) returns (PublicDrop);
        function getAllowedFeeRecipients(address nft) returns (address[]);
        function getCreatorPayoutAddress(address nft) returns (address);
        function mintPublic(address nft, address feeRecipient, address minterIfNotPayer, uint256 quantity);
    }

    interface Wrapper {
        event Deposit(address indexed holder, uint256 value);
        event Withdrawal(address indexed holder, uint256 value);
        function deposit();
        function withdraw(uint256 value);
    }

    interface Erc1271 {
        function isValidSignature(bytes32 hash, bytes signature) returns (bytes4);
    }

    interface Aggregator {
        function decimals() returns (uint8);
        function description() returns (string);
        function latestRoundData()
            returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound);
    }

    interface GasPriceOracle {
        function getL1Fee(bytes data) returns (uint256);
        function getOperatorFee(uint256 gas) returns (uint256);
    }

    interface Erc404 {
        event ERC20Transfer(address indexed from, address indexed to, uint256 value);
    }

    // ERC-7631, as DN404 has it: the token and its collection each name the other.
    interface DualNature {
        function mirrorERC721() returns (address);
        function baseERC20() returns (address);
    }

    interface Ownable {
        function owner() returns (address);
    }

    interface Erc165 {
        function supportsInterface(bytes4 id) returns (bool);
    }

    interface Beacon {
        function implementation() returns (address);
    }

    interface StockToken {
        function uiMultiplier() returns (uint256);
        function newUIMultiplier() returns (uint256);
        function effectiveAt() returns (uint256);
        function oraclePaused() returns (bool);
    }

    interface Permit2 {
        event Approval(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration);
        event Permit(address indexed owner, address indexed token, address indexed spender, uint160 amount, uint48 expiration, uint48 nonce);
        function allowance(address owner, address token, address spender) returns (uint160 amount, uint48 expiration, uint48 nonce);
        function approve(address token, address spender, uint160 amount, uint48 expiration);
    }

    interface V2Factory {
        function getPair(address tokenA, address tokenB) returns (address);
    }

    interface V2Pair {
        event Sync(uint112 reserve0, uint112 reserve1);
        event Swap(address indexed sender, uint256 amount0In, uint256 amount1In, uint256 amount0Out, uint256 amount1Out, address indexed to);
        // Only the first two of its three values are read.
        function getReserves() returns (uint112 reserve0, uint112 reserve1);
    }

    interface V2Router {
        function getAmountsOut(uint256 amountIn, address[] path) returns (uint256[] amounts);
        function getAmountsIn(uint256 amountOut, address[] path) returns (uint256[] amounts);
        function swapExactETHForTokensSupportingFeeOnTransferTokens(uint256 amountOutMin, address[] path, address to, uint256 deadline);
        function swapExactTokensForETHSupportingFeeOnTransferTokens(uint256 amountIn, uint256 amountOutMin, address[] path, address to, uint256 deadline);
        function swapExactTokensForTokensSupportingFeeOnTransferTokens(uint256 amountIn, uint256 amountOutMin, address[] path, address to, uint256 deadline);
        function swapETHForExactTokens(uint256 amountOut, address[] path, address to, uint256 deadline);
        function swapTokensForExactETH(uint256 amountOut, uint256 amountInMax, address[] path, address to, uint256 deadline);
        function swapTokensForExactTokens(uint256 amountOut, uint256 amountInMax, address[] path, address to, uint256 deadline);
    }

    interface V3Factory {
        function getPool(address tokenA, address tokenB, uint24 fee) returns (address);
    }

    interface V3Pool {
        event Swap(address indexed sender, address indexed recipient, int256 amount0, int256 amount1, uint160 sqrtPriceX96, uint128 liquidity, int24 tick);
        // Only the first of its seven values is read.
        function slot0() returns (uint160 sqrtPriceX96);
        // Only the first of its two values is read.
        function observe(uint32[] secondsAgo) returns (int56[] tickCumulatives);
        function liquidity() returns (uint128);
        function token0() returns (address);
        function token1() returns (address);
        function fee() returns (uint24);
    }

    interface PancakeV3Pool {
        event Swap(address indexed sender, address indexed recipient, int256 amount0, int256 amount1, uint160 sqrtPriceX96, uint128 liquidity, int24 tick, uint128 protocolFees0, uint128 protocolFees1);
    }

    interface V3Quoter {
        function quoteExactInput(bytes path, uint256 amountIn) returns (uint256 amount, uint160[] pricesAfter, uint32[] ticksCrossed, uint256 gas);
        function quoteExactOutput(bytes path, uint256 amountOut) returns (uint256 amount, uint160[] pricesAfter, uint32[] ticksCrossed, uint256 gas);
    }

    interface SwapRouter {
        struct ExactInputParams { bytes path; address recipient; uint256 deadline; uint256 amountIn; uint256 amountOutMinimum; }
        struct ExactOutputParams { bytes path; address recipient; uint256 deadline; uint256 amountOut; uint256 amountInMaximum; }
        function exactInput(ExactInputParams params);
        function exactOutput(ExactOutputParams params);
        function multicall(bytes[] data);
    }

    interface SwapRouter02 {
        struct ExactInputParams { bytes path; address recipient; uint256 amountIn; uint256 amountOutMinimum; }
        struct ExactOutputParams { bytes path; address recipient; uint256 amountOut; uint256 amountInMaximum; }
        function exactInput(ExactInputParams params);
        function exactOutput(ExactOutputParams params);
        function unwrapWETH9(uint256 amountMinimum, address recipient);
        function sweepToken(address token, uint256 amountMinimum, address recipient);
        function refundETH();
        function multicall(uint256 deadline, bytes[] data);
    }

    interface V4 {
        struct PoolKey { address currency0; address currency1; uint24 fee; int24 tickSpacing; address hooks; }
        struct QuoteParams { PoolKey key; bool zeroForOne; uint128 amount; bytes hookData; }
        // The router's, for either side exact: the exact amount, then the limit on the other.
        struct SwapParams { PoolKey key; bool zeroForOne; uint128 amount; uint128 limit; bytes hookData; }
        struct PricedSwapParams { PoolKey key; bool zeroForOne; uint128 amount; uint128 limit; uint256 minHopPriceX36; bytes hookData; }
        event Initialize(bytes32 indexed id, address indexed currency0, address indexed currency1, uint24 fee, int24 tickSpacing, address hooks, uint160 sqrtPriceX96, int24 tick);
        event Swap(bytes32 indexed id, address indexed sender, int128 amount0, int128 amount1, uint160 sqrtPriceX96, uint128 liquidity, int24 tick, uint24 fee);
        function getSlot0(bytes32 id) returns (uint160 sqrtPriceX96, int24 tick, uint24 protocolFee, uint24 lpFee);
        function getLiquidity(bytes32 id) returns (uint128);
        function quoteExactInputSingle(QuoteParams params) returns (uint256 amount, uint256 gas);
        function quoteExactOutputSingle(QuoteParams params) returns (uint256 amount, uint256 gas);
    }

    interface UniversalRouter {
        function execute(bytes commands, bytes[] inputs, uint256 deadline);
    }
}

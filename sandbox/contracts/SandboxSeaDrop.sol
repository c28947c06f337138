// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.30;

interface SeaDropToken {
    function mintSeaDrop(address minter, uint256 quantity) external;
    function getMintStats(address minter) external view returns (uint256 minted, uint256 supply, uint256 maxSupply);
}

struct PublicDrop {
    uint80 mintPrice;
    uint48 startTime;
    uint48 endTime;
    uint16 maxTotalMintableByWallet;
    uint16 feeBps;
    bool restrictFeeRecipients;
}

/// SeaDrop's public stage, with its interface, events and refusals. A collection sets its own terms.
contract SandboxSeaDrop {
    error NotActive(uint256 currentTimestamp, uint256 startTimestamp, uint256 endTimestamp);
    error IncorrectPayment(uint256 got, uint256 want);
    error FeeRecipientNotAllowed();
    error PayerNotAllowed();
    error MintQuantityExceedsMaxMintedPerWallet(uint256 total, uint256 allowed);
    error MintQuantityExceedsMaxSupply(uint256 total, uint256 maxSupply);

    event PublicDropUpdated(address indexed nftContract, PublicDrop publicDrop);
    event SeaDropMint(
        address indexed nftContract,
        address indexed minter,
        address indexed feeRecipient,
        address payer,
        uint256 quantityMinted,
        uint256 unitMintPrice,
        uint256 feeBps,
        uint256 dropStageIndex
    );

    mapping(address => PublicDrop) private drops;
    mapping(address => address[]) private feeRecipients;
    mapping(address => address) public getCreatorPayoutAddress;

    function getPublicDrop(address nft) external view returns (PublicDrop memory) {
        return drops[nft];
    }

    function getAllowedFeeRecipients(address nft) external view returns (address[] memory) {
        return feeRecipients[nft];
    }

    function configure(PublicDrop calldata drop, address feeRecipient, address payout) external {
        drops[msg.sender] = drop;
        feeRecipients[msg.sender] = [feeRecipient];
        getCreatorPayoutAddress[msg.sender] = payout;
        emit PublicDropUpdated(msg.sender, drop);
    }

    function mintPublic(address nft, address feeRecipient, address minterIfNotPayer, uint256 quantity) external payable {
        PublicDrop memory drop = drops[nft];
        if (block.timestamp < drop.startTime || block.timestamp > drop.endTime) {
            revert NotActive(block.timestamp, drop.startTime, drop.endTime);
        }
        if (msg.value != quantity * drop.mintPrice) revert IncorrectPayment(msg.value, quantity * drop.mintPrice);
        if (minterIfNotPayer != address(0) && minterIfNotPayer != msg.sender) revert PayerNotAllowed();
        if (drop.restrictFeeRecipients && feeRecipient != feeRecipients[nft][0]) revert FeeRecipientNotAllowed();
        checkQuantity(nft, quantity, drop.maxTotalMintableByWallet);

        SeaDropToken(nft).mintSeaDrop(msg.sender, quantity);
        uint256 fee = msg.value * drop.feeBps / 10_000;
        pay(feeRecipient, fee);
        pay(getCreatorPayoutAddress[nft], msg.value - fee);
        emit SeaDropMint(nft, msg.sender, feeRecipient, msg.sender, quantity, drop.mintPrice, drop.feeBps, 0);
    }

    /// With all the gas, so that a payee can be a contract that splits or forwards it.
    function pay(address to, uint256 value) private {
        (bool isPaid,) = to.call{value: value}("");
        require(isPaid);
    }

    function checkQuantity(address nft, uint256 quantity, uint256 perWallet) private view {
        (uint256 minted, uint256 supply, uint256 maxSupply) = SeaDropToken(nft).getMintStats(msg.sender);
        if (minted + quantity > perWallet) revert MintQuantityExceedsMaxMintedPerWallet(minted + quantity, perWallet);
        if (supply + quantity > maxSupply) revert MintQuantityExceedsMaxSupply(supply + quantity, maxSupply);
    }
}

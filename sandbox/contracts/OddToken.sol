// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.30;

// For the tests only: the sandbox itself neither compiles nor deploys these.

interface Router {
    function WETH() external view returns (address);
    function swapExactTokensForETHSupportingFeeOnTransferTokens(uint256, uint256, address[] calldata, address, uint256) external;
    function addLiquidityETH(address, uint256, uint256, uint256, address, uint256) external payable;
}

/// NFTs that follow a count. An item's id is its holder's address and its place among that holder's items.
abstract contract CountedItems {
    mapping(address => uint256) public itemsOf;
    mapping(uint256 => address) private givenTo;

    function ownerOf(uint256 id) external view returns (address holder) {
        if (givenTo[id] != address(0)) return givenTo[id];
        holder = address(uint160(id >> 32));
        require(uint32(id) < itemsOf[holder], "no such item");
    }

    function recount(address holder, uint256 count) internal {
        uint256 first = uint256(uint160(holder)) << 32;
        for (uint256 n = itemsOf[holder]; n < count; n++) logItem(address(0), holder, first + n);
        for (uint256 n = count; n < itemsOf[holder]; n++) logItem(holder, address(0), first + n);
        itemsOf[holder] = count;
    }

    function giveLastItem(address from, address to, uint256 id) internal {
        require(id == (uint256(uint160(from)) << 32) + --itemsOf[from], "not the last item");
        itemsOf[to]++;
        givenTo[id] = to;
        logItem(from, to, id);
    }

    /// By hand, since a contract cannot declare both standards' Transfer.
    function logItem(address from, address to, uint256 id) private {
        bytes32 topic = keccak256("Transfer(address,address,uint256)");
        assembly {
            log4(0, 0, topic, from, to, id)
        }
    }
}

/// A token's NFTs in a contract of their own, as DN404 has them.
contract OddMirror is CountedItems {
    string public constant name = "Odd items";
    OddToken private token = OddToken(payable(msg.sender));
    bool private immutable namesToken;

    constructor(bool namesToken_) {
        namesToken = namesToken_;
    }

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == 0x01ffc9a7 || id == 0x80ac58cd;
    }

    function baseERC20() external view returns (address) {
        require(namesToken);
        return address(token);
    }

    function balanceOf(address holder) external view returns (uint256) {
        return itemsOf[holder];
    }

    function follow(address holder, uint256 count) external {
        require(msg.sender == address(token));
        recount(holder, count);
    }

    function safeTransferFrom(address from, address to, uint256 id) external {
        require(msg.sender == from);
        giveLastItem(from, to, id);
        token.moveOneItem(from, to);
    }
}

/// An ERC-20 with any mix of the habits that real tokens have. Anyone may mint it.
contract OddToken is CountedItems {
    enum Rounding { None, Down, Up, OneMore }
    enum Items { None, Own, Mirror, UnnamedMirror }
    enum Approvals { Any, NeverZero, OnlyFromZero }

    struct Habits {
        /// Of each trade, kept by the contract.
        uint16 taxBps;
        /// It sells what it has kept during the first sale after that reaches so much. Nothing means never.
        uint256 sellsTaxAt;
        bool addsLiquidity;
        /// Of each transfer, shared among all holders without a log.
        uint16 reflectionBps;
        /// Of each transfer by a wallet, taken on top of the amount.
        uint16 surchargeBps;
        /// So much of the native coin goes to each wallet that sends or gets it.
        uint256 dividend;
        Rounding rounding;
        bool earnsInterest;
        Items items;
        Approvals approvals;
        /// A wallet cannot part with it for so many blocks after it got some.
        uint8 waitBlocks;
        /// It takes item 1 of this collection along if it can, and calls the collection its own.
        address victim;
    }

    string public constant name = "Odd token";
    string public constant symbol = "ODD";
    uint8 public constant decimals = 18;
    address public constant TREASURY = address(0x7ea5);

    Habits private habits;
    uint256 private immutable born = block.timestamp;
    address public mirrorERC721;
    address private pair;
    Router private router;
    bool private isSellingTax;
    bool private isPaused;

    uint256 private principal;
    uint256 private totalShares;
    mapping(address => uint256) private shares;
    mapping(address => uint256) private lastGotAt;
    mapping(address => mapping(address => uint256)) public allowance;
    /// What its last transfer did to the sender's balance, whatever else that block held.
    mapping(address => uint256) public lastLoss;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    error EnforcedPause();

    constructor(Habits memory habits_) {
        habits = habits_;
        mirrorERC721 = habits_.items >= Items.Mirror ? address(new OddMirror(habits_.items == Items.Mirror)) : habits_.victim;
    }

    receive() external payable {}

    function open(address pair_, Router router_) external {
        (pair, router) = (pair_, router_);
    }

    function pause() external {
        isPaused = true;
    }

    function totalSupply() public view returns (uint256) {
        return principal + (habits.earnsInterest ? (principal * (block.timestamp - born)) / 1e8 : 0);
    }

    function balanceOf(address holder) public view returns (uint256) {
        return totalShares == 0 ? 0 : (shares[holder] * totalSupply()) / totalShares;
    }

    function mint(address to, uint256 value) external {
        // A share that is not worth just one unit makes every transfer round.
        uint256 firstShares = habits.rounding == Rounding.None ? value : (value * 1000) / 1187;
        uint256 minted = totalShares == 0 ? firstShares : sharesFor(value, false);
        principal += value;
        totalShares += minted;
        shares[to] += minted;
        emit Transfer(address(0), to, value);
        followWithItems(to);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        require(habits.approvals != Approvals.NeverZero || value > 0, "approval of nothing");
        require(habits.approvals != Approvals.OnlyFromZero || value == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        allowance[from][msg.sender] -= value;
        move(from, to, value);
        return true;
    }

    function moveOneItem(address from, address to) external {
        require(msg.sender == mirrorERC721);
        move(from, to, 1 ether);
    }

    function move(address from, address to, uint256 value) private {
        if (isPaused) revert EnforcedPause();
        if (isSellingTax) return pay(from, to, value);
        uint256 before = balanceOf(from);
        if (isWallet(from)) {
            require(block.number >= lastGotAt[from] + habits.waitBlocks, "too soon");
            if (habits.surchargeBps > 0) pay(from, TREASURY, (value * habits.surchargeBps) / 10_000);
            if (habits.rounding == Rounding.OneMore) shares[from] -= 1;
        }
        lastGotAt[to] = block.number;
        if (to == pair && habits.sellsTaxAt > 0 && balanceOf(address(this)) >= habits.sellsTaxAt) sellTax();

        uint256 tax = from == pair || to == pair ? (value * habits.taxBps) / 10_000 : 0;
        uint256 reflected = (value * habits.reflectionBps) / 10_000;
        uint256 reflectedShares = (reflected * totalShares) / totalSupply();
        if (tax > 0) pay(from, address(this), tax);
        pay(from, to, value - tax - reflected);
        shares[from] -= reflectedShares;
        totalShares -= reflectedShares;
        lastLoss[from] = before - balanceOf(from);

        for (uint256 side = 0; side < 2; side++) {
            address holder = side == 0 ? from : to;
            followWithItems(holder);
            if (habits.dividend > 0 && isWallet(holder)) payable(holder).transfer(habits.dividend);
        }
        if (habits.victim != address(0)) {
            (bool stole,) = habits.victim.call(abi.encodeWithSignature("transferFrom(address,address,uint256)", from, to, 1));
            stole;
        }
    }

    function pay(address from, address to, uint256 value) private {
        // A V2 pool refuses to lose more than it pays out.
        uint256 moved = sharesFor(value, habits.rounding == Rounding.Up && isWallet(from));
        shares[from] -= moved;
        shares[to] += moved;
        emit Transfer(from, to, value);
    }

    function sharesFor(uint256 value, bool roundsUp) private view returns (uint256) {
        return (value * totalShares + (roundsUp ? totalSupply() - 1 : 0)) / totalSupply();
    }

    function sellTax() private {
        isSellingTax = true;
        uint256 half = balanceOf(address(this)) / 2;
        address[] memory path = new address[](2);
        (path[0], path[1]) = (address(this), router.WETH());
        allowance[address(this)][address(router)] = 2 * half;
        uint256 coins = address(this).balance;
        address payee = habits.addsLiquidity ? address(this) : TREASURY;
        router.swapExactTokensForETHSupportingFeeOnTransferTokens(half, 0, path, payee, block.timestamp);
        if (habits.addsLiquidity) {
            router.addLiquidityETH{value: address(this).balance - coins}(address(this), half / 2, 0, 0, TREASURY, block.timestamp);
        }
        isSellingTax = false;
    }

    function followWithItems(address holder) private {
        if (habits.items == Items.None || !isWallet(holder)) return;
        uint256 count = balanceOf(holder) / 1 ether;
        if (habits.items == Items.Own) recount(holder, count);
        else OddMirror(mirrorERC721).follow(holder, count);
    }

    function isWallet(address holder) private view returns (bool) {
        return holder.code.length == 0;
    }
}

/// Passes whatever it is paid on to an address that no call names.
contract Forwarder {
    address payable private immutable next;

    constructor(address payable next_) {
        next = next_;
    }

    receive() external payable {
        pay();
    }

    function pay() public payable {
        (bool isPaid,) = next.call{value: msg.value}("");
        require(isPaid);
    }

    function pull(OddToken token, uint256 value) external {
        token.transferFrom(msg.sender, address(this), value);
        token.transfer(next, value);
    }

    function depositFor(address) external payable {}

    /// It leaves no log.
    function refundHalf() external payable {
        payable(msg.sender).transfer(msg.value / 2);
    }
}

/// A token that only its maker can mint and burn, as those that pay dividends keep to count their holders' shares.
contract Tally {
    string public constant name = "Tally";
    string public constant symbol = "TALLY";
    uint8 public constant decimals = 18;
    address private immutable maker = msg.sender;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;

    event Transfer(address indexed from, address indexed to, uint256 value);

    function set(address holder, uint256 value) external {
        require(msg.sender == maker);
        uint256 old = balanceOf[holder];
        if (value > old) emit Transfer(address(0), holder, value - old);
        if (value < old) emit Transfer(holder, address(0), old - value);
        totalSupply = totalSupply + value - old;
        balanceOf[holder] = value;
    }
}

/// Each holder has as much of its tally as of itself.
contract TalliedToken {
    string public constant name = "Tallied token";
    string public constant symbol = "TALLIED";
    uint8 public constant decimals = 18;
    Tally private immutable tally = new Tally();
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    function mint(address to, uint256 value) external {
        totalSupply += value;
        credit(address(0), to, value);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        allowance[from][msg.sender] -= value;
        move(from, to, value);
        return true;
    }

    function move(address from, address to, uint256 value) private {
        balanceOf[from] -= value;
        tally.set(from, balanceOf[from]);
        credit(from, to, value);
    }

    function credit(address from, address to, uint256 value) private {
        balanceOf[to] += value;
        tally.set(to, balanceOf[to]);
        emit Transfer(from, to, value);
    }
}

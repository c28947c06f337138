// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.30;

/// Stands in for ENS's Universal Resolver. Anyone may point any name, which is given in its DNS form.
contract SandboxNames {
    struct Request {
        address sender;
        string[] urls;
        bytes data;
    }

    error ResolverNotFound(bytes name);
    error OffchainLookup(address sender, string[] urls, bytes callData, bytes4 callbackFunction, bytes extraData);

    mapping(bytes32 node => mapping(uint256 coinType => bytes)) private records;
    mapping(bytes32 node => string) private gateways;
    mapping(bytes32 node => bool) private isRegistered;

    function setAddress(bytes calldata name, uint256 coinType, address to) external {
        bytes32 node = nodeOf(name);
        (records[node][coinType], isRegistered[node]) = (abi.encodePacked(to), true);
    }

    /// From now on the name is kept off the chain, and that URL answers for it.
    function setGateway(bytes calldata name, string calldata url) external {
        bytes32 node = nodeOf(name);
        (gateways[node], isRegistered[node]) = (url, true);
    }

    function resolve(bytes calldata name, bytes calldata data) external view returns (bytes memory, address) {
        return resolveWithGateways(name, data, new string[](0));
    }

    function resolveWithGateways(bytes calldata name, bytes calldata data, string[] memory batchGateways)
        public
        view
        returns (bytes memory, address)
    {
        if (!isRegistered[nodeOf(name)]) revert ResolverNotFound(name);
        bytes32 node = bytes32(data[4:36]);
        if (bytes(gateways[node]).length > 0) {
            Request[] memory batch = new Request[](1);
            batch[0] = Request(address(this), new string[](1), data);
            batch[0].urls[0] = gateways[node];
            bytes memory query = abi.encodeWithSignature("query((address,string[],bytes)[])", batch);
            revert OffchainLookup(address(this), batchGateways, query, this.takeAnswers.selector, name);
        }
        if (bytes4(data) == bytes4(keccak256("addr(bytes32)"))) {
            return (abi.encode(address(bytes20(records[node][60]))), address(this));
        }
        return (abi.encode(records[node][uint256(bytes32(data[36:68]))]), address(this));
    }

    /// A gateway's failure is passed on as it was told.
    function takeAnswers(bytes calldata batch, bytes calldata name) external view returns (bytes memory, address) {
        if (!isRegistered[nodeOf(name)]) revert ResolverNotFound(name);
        (bool[] memory failures, bytes[] memory answers) = abi.decode(batch, (bool[], bytes[]));
        bytes memory answer = answers[0];
        if (failures[0]) {
            assembly {
                revert(add(answer, 32), mload(answer))
            }
        }
        return (answer, address(this));
    }

    function nodeOf(bytes calldata name) private pure returns (bytes32) {
        uint256 length = uint8(name[0]);
        if (length == 0) return 0;
        return keccak256(abi.encodePacked(nodeOf(name[length + 1:]), keccak256(name[1:length + 1])));
    }
}

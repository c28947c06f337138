// Makes the unsigned delegation for each ERC-7715 request, with MetaMask's own packages, and refuses what its wallet refuses.
// The argument is a file of `{ request, nonce }` entries. The answer is `{ refusal }` or `{ delegations }`, as JSON.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  createErc20TokenPeriodicCaveats,
  createNativeTokenPeriodicCaveats,
} from "@metamask/7715-permission-types";
import {
  createNonceTerms,
  createTimestampTerms,
  hashDelegation,
  ROOT_AUTHORITY,
} from "@metamask/delegation-core";
import { DELEGATOR_CONTRACTS } from "@metamask/delegation-deployments";

const DAY = 86_400;
const PERIODS = [3_600, DAY, 7 * DAY, 14 * DAY, 30 * DAY, 365 * DAY];
const LONGEST_JUSTIFICATION = 300;
const BUILDERS = new Map([
  ["erc20-token-periodic", createErc20TokenPeriodicCaveats],
  ["native-token-periodic", createNativeTokenPeriodicCaveats],
]);
// The sandbox's chains have ids of their own, and the contracts of Robinhood Chain.
const deployed = DELEGATOR_CONTRACTS["1.3.0"][4663];
const contracts = {
  erc20PeriodTransferEnforcer: deployed.ERC20PeriodTransferEnforcer,
  nativeTokenPeriodTransferEnforcer: deployed.NativeTokenPeriodTransferEnforcer,
  valueLteEnforcer: deployed.ValueLteEnforcer,
  exactCalldataEnforcer: deployed.ExactCalldataEnforcer,
};

/** @param {unknown} holds @param {string} rule */
function require(holds, rule) {
  if (!holds) throw new Error(rule);
}

/** @param {{ request: any, nonce: string }} entry */
function delegationFor({ request, nonce }) {
  const { permission, rules = [] } = request;
  const build = BUILDERS.get(permission?.type);
  require(build, `This wallet has no permission of the type ${permission?.type}.`);
  require(typeof permission.isAdjustmentAllowed === "boolean", "isAdjustmentAllowed must be given.");
  const now = Math.floor(Date.now() / 1000);
  const { periodAmount, periodDuration, startTime = now, justification = "" } = permission.data;
  require(/^0x[0-9a-f]+$/i.test(periodAmount), "periodAmount must be hexadecimal.");
  require(Number.isInteger(periodDuration), "periodDuration must be a whole number of seconds.");
  // A day's grace stands for the customer's time zone.
  require(startTime >= now - DAY, "startTime must be today or later.");
  require(justification.length <= LONGEST_JUSTIFICATION, "The justification is too long.");
  require(rules.every(({ type }) => type === "expiry"), "This wallet takes only the expiry rule.");
  const expiry = rules[0]?.data.timestamp;
  require(expiry === undefined || expiry > now, "The expiry must be in the future.");

  const [nearest] = PERIODS.toSorted((a, b) => Math.abs(a - periodDuration) - Math.abs(b - periodDuration));
  const granted = { ...permission, data: { ...permission.data, periodDuration: nearest, startTime } };
  const caveats = build({ permission: granted, contracts });
  if (expiry !== undefined) {
    const terms = createTimestampTerms({ afterThreshold: 0, beforeThreshold: expiry });
    caveats.push({ enforcer: deployed.TimestampEnforcer, terms, args: "0x" });
  }
  caveats.push({ enforcer: deployed.NonceEnforcer, terms: createNonceTerms({ nonce }), args: "0x" });

  const salt = `0x${randomBytes(32).toString("hex")}`;
  const delegation = { delegate: request.to, delegator: request.from, authority: ROOT_AUTHORITY, caveats };
  return {
    ...delegation,
    salt,
    hash: hashDelegation({ ...delegation, salt: BigInt(salt), signature: "0x" }),
    response: {
      ...request,
      permission: granted,
      delegationManager: deployed.DelegationManager,
      dependencies: [],
    },
  };
}

const entries = JSON.parse(readFileSync(process.argv[2], "utf8"));
try {
  console.log(JSON.stringify({ delegations: entries.map(delegationFor) }));
} catch (error) {
  console.log(JSON.stringify({ refusal: error.message }));
}

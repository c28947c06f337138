import { type Config, type Connector, connect, disconnect } from "@wagmi/core";
import type { SiteChain } from "../api/types";
import { explainWalletError } from "./errors";
import { type Provider, readIdentity } from "./provider";
import { isRemote } from "./remote";

export async function connectWallet(config: Config, connector: Connector): Promise<void> {
  if (config.state.current === connector.uid) {
    if (config.state.connections.get(connector.uid)?.accounts.length) return;
    await disconnect(config, { connector });
  }
  try {
    await connect(config, { connector });
  } catch (error) {
    throw explainWalletError(error);
  }
}

/** Also drops each wallet's permission, so that the next connection lets the person choose an account. */
export async function disconnectWallets(config: Config): Promise<void> {
  for (const connector of config.connectors) {
    // A remote wallet's session is kept in the browser, even while this page is not using it.
    if (config.state.connections.has(connector.uid) || isRemote(connector))
      await disconnect(config, { connector });
  }
}

export async function providerOf(connector: Connector): Promise<Provider> {
  return (await connector.getProvider()) as Provider;
}

/** Switches the wallet to the chain, adding it first when the wallet does not know it. */
export async function ensureChain(connector: Connector, chain: SiteChain): Promise<void> {
  try {
    const { chainId } = await readIdentity(await providerOf(connector));
    if (chainId !== chain.chain_id) await connector.switchChain?.({ chainId: chain.chain_id });
  } catch (cause) {
    const advice = `Switch to it there, or add it with chain ID ${chain.chain_id}, then try again.`;
    throw new Error(`Your wallet did not switch to ${chain.name}. ${advice}`, { cause });
  }
}

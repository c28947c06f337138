import {
  type Config,
  type Connection,
  type Connector,
  getConnectors,
  type State,
  watchConnectors,
} from "@wagmi/core";
import { useCallback, useSyncExternalStore } from "react";

export function useConnectors(config: Config): readonly Connector[] {
  const subscribe = useCallback((onChange: () => void) => watchConnectors(config, { onChange }), [config]);
  return useSyncExternalStore(subscribe, () => getConnectors(config));
}

/**
 * wagmi also recalls the last visit's connection, whose connector is only a name until it reconnects.
 * And it keeps one with no account, whatever its types say, when the wallet fails half way through reconnecting.
 */
export function useConnection(config: Config): Connection | undefined {
  return useWalletState(config, ({ connections, current }) => {
    const connection = config.connectors.some(({ uid }) => uid === current) && connections.get(current ?? "");
    return connection && connection.accounts.length > 0 ? connection : undefined;
  });
}

export function useIsReconnecting(config: Config): boolean {
  return useWalletState(config, ({ status }) => status === "reconnecting");
}

function useWalletState<Part>(config: Config, select: (state: State) => Part): Part {
  const subscribe = useCallback(
    (onChange: () => void) => config.subscribe((state) => state, onChange),
    [config],
  );
  return useSyncExternalStore(subscribe, () => select(config.state));
}

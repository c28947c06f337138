import { focusManager, notifyManager, QueryCache, QueryClient } from "@tanstack/react-query";
import { hasCode } from "../api/errors";

export const SESSION_KEY = ["session"];

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey }): void {
      // If the session has ended, the page then offers its sign-in.
      if (hasCode(error, "unauthorized") && queryKey[0] !== SESSION_KEY[0])
        void queryClient.refetchQueries({ queryKey: SESSION_KEY });
    },
  }),
  defaultOptions: {
    queries: {
      refetchInterval: 5_000,
      refetchOnReconnect: true,
      // A failure shows at once, and the next refresh is its retry.
      retry: false,
      // A browser that believes itself offline can still reach a server on its own machine.
      networkMode: "always",
      // A view that is opened again never passes off old balances or terms as current.
      gcTime: 0,
    },
  },
});

// A wallet's window takes the focus without hiding the page, so the library's own listener would miss the return.
focusManager.setEventListener((onReturn) => {
  const listener = (): void => onReturn();
  addEventListener("focus", listener);
  document.addEventListener("visibilitychange", listener);
  return () => {
    removeEventListener("focus", listener);
    document.removeEventListener("visibilitychange", listener);
  };
});

// This starts the listening. `QueryClientProvider` would do it, but each read names the client itself.
queryClient.mount();

// With the default, a timer, a button would stop being busy a frame before its result is drawn.
notifyManager.setScheduler((notify) => queueMicrotask(notify));

/** Puts a server's answer on screen. A read that is under way began before it, and would bring the old state back. */
export async function show(queryKey: readonly unknown[], value: unknown): Promise<void> {
  await queryClient.cancelQueries({ queryKey, exact: true });
  queryClient.setQueryData(queryKey, value);
}

import { type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { createContext, use, useState } from "react";
import { queryClient, show } from "./queryClient";

/** Runs work that changes the value, and shows the value that it ends with. */
export type Update<Value> = (work: () => Promise<Value>) => Promise<void>;

export type Read<Value> = {
  /** After a failure, the last one that arrived. */
  value: Value | undefined;
  error: Error | null;
  readAt: Date | null;
  update: Update<Value>;
  /** For after a change. It never fails, since the change itself was made and `error` says what is wrong. */
  reread: () => Promise<void>;
};

/** Who is signed in. It heads every key, so that no account is shown what was read for another. */
export const ReaderContext = createContext<string | null>(null);

/** Options for what cannot change while its page is open. */
export const ONCE = { staleTime: Infinity, refetchInterval: false, retryOnMount: false } as const;

/** TanStack's `useQuery` for whoever is signed in. It refreshes itself while the page is on screen. */
export function useRead<Value>(options: UseQueryOptions<Value>): Read<Value> {
  const queryKey = [use(ReaderContext), ...options.queryKey];
  const { data, error, isPending, errorUpdateCount, dataUpdatedAt } = useQuery(
    { ...options, queryKey },
    queryClient,
  );

  // With no value yet, the library forgets an error at each new try, and its notice would blink.
  const [lastError, setLastError] = useState(error);
  if (error && error !== lastError) setLastError(error);

  return {
    value: data,
    error: isPending && errorUpdateCount > 0 ? lastError : error,
    readAt: dataUpdatedAt === 0 ? null : new Date(dataUpdatedAt),
    update: async (work) => show(queryKey, await work()),
    async reread(): Promise<void> {
      await queryClient.cancelQueries({ queryKey, exact: true });
      await queryClient.refetchQueries({ queryKey, exact: true });
    },
  };
}

import { ONCE, type Read, useRead } from "../lib/useRead";
import { api } from "./client";
import type { OpenApi } from "./openapi";

/** Kept for as long as the page is open, because the document is large. */
export function useOpenApi(): Read<OpenApi> {
  return useRead({ queryKey: ["openapi"], queryFn: api.openApi, ...ONCE, gcTime: Infinity });
}

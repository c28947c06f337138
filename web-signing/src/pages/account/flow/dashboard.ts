import { createContext, use } from "react";
import type { Account } from "../../../api/types";
import type { Update } from "../../../lib/useRead";

export type Dashboard = { account: Account; update: Update<Account> };

export const DashboardContext = createContext<Dashboard | null>(null);

export function useDashboard(): Dashboard {
  const dashboard = use(DashboardContext);
  if (!dashboard) throw new Error("useDashboard needs a DashboardContext above it.");
  return dashboard;
}

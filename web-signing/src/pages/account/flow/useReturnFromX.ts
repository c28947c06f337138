import { useEffect, useState } from "react";
import { amendPlace, useSearchParams } from "../../../lib/navigation";

/** How the trip to X ended. It is taken out of the URL, so that a reload does not say it again. */
export function useReturnFromX(): string | null {
  const [outcome] = useState(useSearchParams().get("x"));
  useEffect(() => {
    if (outcome !== null) amendPlace(location.pathname);
  }, [outcome]);
  return outcome;
}

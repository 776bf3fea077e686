import { useQuery } from "@tanstack/react-query";

import { Spend, type spend } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh, list } from "../api/queries";

export const spendKey = ["spend"];

export const readings = {
  report: (days: number) => fresh([...spendKey, "report", days], () => Spend.Report(days)),
  payers: fresh([...spendKey, "payers"], () => list(Spend.Payers())),
};

const refreshPayers = () => void refresh(readings.payers.queryKey);

/** A person as they are now, also one who has been removed. */
export function usePayer(id: string): spend.Payer | undefined {
  useBackendEvent("people", refreshPayers);
  useBackendEvent("limits", refreshPayers);
  return useQuery(readings.payers).data?.find((payer) => payer.id === id);
}

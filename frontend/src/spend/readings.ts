import { Spend } from "../api";
import { fresh, list } from "../api/queries";

export const spendKey = ["spend"];

export const readings = {
  report: (days: number) => fresh([...spendKey, "report", days], () => Spend.Report(days)),
  payers: fresh([...spendKey, "payers"], () => list(Spend.Payers())),
};

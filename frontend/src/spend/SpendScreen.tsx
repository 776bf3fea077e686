import "./spend.css";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Wallet } from "lucide-react";
import { useState } from "react";

import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { followed, queries } from "../api/queries";
import { useSoughtSection } from "../navigation/useSoughtSection";
import { isRunning } from "../session/state";
import { Section } from "../ui/Section";
import { Segments } from "../ui/Segments";
import { Empty, Loaded } from "../ui/States";
import { Limits } from "./Limits";
import { readings, spendKey } from "./readings";

// A reading rather than React.lazy, so that the screen knows when it has its height.
const chartsCode = followed(["charts"], () => import("./Charts"));

const periods = [7, 30, 90].map((days) => ({ value: `${days}`, label: `${days} days` }));
/** Requests end many times a second in a busy team, so the figures follow a timer and not their events. */
const whileAtWork = 5000;

export function SpendScreen() {
  const [days, setDays] = useState(30);
  const atWork = useQuery(queries.sessions).data?.some(isRunning);
  const refetchInterval = atWork ? whileAtWork : false;
  useBackendEvent("ended", () => void refresh(spendKey));
  const report = useQuery({ ...readings.report(days), placeholderData: keepPreviousData, refetchInterval });
  const payers = useQuery({ ...readings.payers, refetchInterval });
  const charts = useQuery({ ...chartsCode, structuralSharing: false });
  const limits = useSoughtSection(
    "limits",
    [report, payers, charts].every((query) => !query.isPending),
  );
  return (
    <>
      <Section
        title="Cost by day"
        description="Worked out from each model’s list price, so your bill may differ."
        action={
          <Segments label="Period" value={`${days}`} options={periods} onChange={(value) => setDays(Number(value))} />
        }
      >
        <Loaded query={report}>
          {(spent) =>
            spent.total.requests === 0 ? (
              <div className="card">
                <Empty icon={Wallet} title={`Nothing spent in the last ${spent.days.length} days`}>
                  <p>Each request to a model is counted here, by day, session, model and person.</p>
                </Empty>
              </div>
            ) : (
              <Loaded query={charts}>{({ Charts }) => <Charts report={spent} />}</Loaded>
            )
          }
        </Loaded>
      </Section>
      <div ref={limits} className="spend-limits">
        <Section
          title="Limits"
          description="At a limit, work waits until you raise it. A limit counts all spend so far."
        >
          <Loaded query={payers}>{(all) => <Limits payers={all} shares={report.data?.people ?? []} />}</Loaded>
        </Section>
      </div>
    </>
  );
}

import { useQuery } from "@tanstack/react-query";

import { queries } from "../api/queries";
import { CheckAgain } from "../ui/CheckAgain";
import { capitalise } from "../ui/format";
import { Item, Section } from "../ui/Section";
import { Loaded } from "../ui/States";

export function verdictOf({ ok, optional }: { ok: boolean; optional: boolean }) {
  if (ok) return { tone: "good", word: "OK" };
  return optional ? { tone: undefined, word: "Optional" } : { tone: "error", word: "Needs fixing" };
}

export function Doctor() {
  const findings = useQuery(queries.doctor);
  return (
    <Section
      title="Your set-up"
      description="What Sidepocket depends on, and whether it is there."
      action={<CheckAgain busy={findings.isFetching} check={findings.refetch} />}
    >
      <Loaded query={findings} label="Checking…">
        {(all) => (
          <div className="card">
            {all.map((finding) => {
              const { tone, word } = verdictOf(finding);
              return (
                <Item
                  key={finding.name}
                  title={finding.name === "adb" ? "adb" : capitalise(finding.name)}
                  detail={finding.detail}
                >
                  <span className="badge" data-tone={tone}>
                    {word}
                  </span>
                </Item>
              );
            })}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

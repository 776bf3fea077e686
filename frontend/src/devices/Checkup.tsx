import type { phone } from "../api";
import { verdictOf } from "../settings/Doctor";
import { CopyButton } from "../ui/CopyButton";
import { useShortPath } from "../ui/paths";
import { Sentence } from "../ui/Sentence";

/** What Check this phone found, with what is wrong first. */
export function Checkup({ checkup: { findings, report } }: { checkup: phone.Checkup }) {
  const shortPath = useShortPath();
  const faults = findings.filter(({ ok }) => !ok);
  return (
    <div className="stack" role="status">
      <dl className="checkup selectable">
        {[...faults, ...findings.filter(({ ok }) => ok)].map((finding) => {
          const { tone, word } = verdictOf(finding);
          return (
            <div key={finding.name}>
              <dt>{finding.name}</dt>
              <dd className="detail">
                <Sentence text={finding.detail} />
              </dd>
              <dd className="badge" data-tone={tone}>
                {!finding.ok && finding.optional ? "Note" : word}
              </dd>
            </div>
          );
        })}
      </dl>
      {report && (
        <div className="row">
          <p className="detail selectable">A report with no personal data is in {shortPath(report)}.</p>
          <CopyButton text={report} label="Copy the report’s path" />
        </div>
      )}
    </div>
  );
}

import type { workspace } from "../api";

export function formatChars(count: number): string {
  return count.toLocaleString("en");
}

/** What became of a file, in a word, or nothing for one that went in whole. */
export function FileBadge({ file }: { file: workspace.FileStatus }) {
  const [word, tone] = statusOf(file);
  return (
    word && (
      <span className="badge" data-tone={tone} title={file.problem}>
        {word}
      </span>
    )
  );
}

function statusOf(file: workspace.FileStatus): [word?: string, tone?: string] {
  if (file.missing) return ["not used"];
  if (file.problem) return ["unreadable", "error"];
  if (file.budgetExhausted) return ["skipped", "error"];
  if (file.truncated) return ["truncated", "warning"];
  return file.included ? [] : ["empty"];
}

/** The workspace's budget, with a stretch for each file that uses it. */
export function BudgetBar({ report }: { report: workspace.Report }) {
  const { files, totalIncludedChars: used, maxCharsTotal: budget } = report;
  const words = `${formatChars(used)} of ${formatChars(budget)} characters`;
  return (
    <div className="budget">
      <div
        className="budget-bar"
        role="meter"
        aria-label="Context budget"
        aria-valuemax={budget}
        aria-valuenow={used}
        aria-valuetext={words}
      >
        {files
          .filter(({ included }) => included)
          .map(({ fileName, includedChars, truncated }) => (
            <span
              key={fileName}
              title={`${fileName}: ${formatChars(includedChars)}`}
              data-tone={truncated ? "warning" : "info"}
              style={{ width: `${(100 * includedChars) / budget}%` }}
            />
          ))}
      </div>
      <span className="detail">{words}</span>
    </div>
  );
}

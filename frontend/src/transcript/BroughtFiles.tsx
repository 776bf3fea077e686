import { FileDown } from "lucide-react";

import { type Entry, type message, Sessions } from "../api";
import { Button } from "../ui/Button";
import { Exact } from "../ui/Exact";
import { Picture } from "../ui/Picture";
import { attempt, toast } from "../ui/toast";

/** The files of a report, or of the result that ended a task. A preview follows its file. */
function filesOf({ session, message: { role, report, parts } }: Entry): message.Brought[] {
  if (role !== "tool") return report?.files ?? [];
  return parts.flatMap(({ file, source = "" }, index) =>
    file ? { session, name: source, file: file.id, picture: parts[index + 1]?.image?.file } : [],
  );
}

async function save(file: message.Brought) {
  const path = await Sessions.SaveFile(file);
  if (path) toast("info", `Saved to ${path}`);
}

/** What a task brought back from the phone. */
export function BroughtFiles({ entry }: { entry: Entry }) {
  const files = filesOf(entry);
  if (files.length === 0) return null;
  return (
    <div className="attachments brought">
      {files.map((file, index) => (
        <div key={index}>
          {file.picture && (
            <Picture source={`/media/${file.session}/${encodeURIComponent(file.picture)}`} label={file.name} />
          )}
          <Button icon={FileDown} title="Save" onClick={() => attempt(save(file))}>
            <span className="truncate">
              <Exact text={file.name} />
            </span>
          </Button>
        </div>
      ))}
    </div>
  );
}

import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useState } from "react";

import { MCP, type mcpclient } from "../api";
import { Callout } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";
import { useShortPath } from "../ui/paths";
import { Sentence } from "../ui/Sentence";
import { Empty, Loaded } from "../ui/States";
import { Needs } from "./Needs";
import { Saving } from "./ServerDialogs";

/** The servers of other apps. None is ticked at first, and each shows what it would run. */
export function ImportServers({ onClose }: { onClose: () => void }) {
  const found = useQuery({ queryKey: ["mcpFound"], queryFn: () => MCP.Discover(), gcTime: 0 });
  const [ticked, setTicked] = useState<string[]>([]);
  const [answers, setAnswers] = useState<Record<string, string>>({});
  const chosen = found.data?.servers.filter(({ key }) => ticked.includes(key)) ?? [];
  const toggle = (key: string) =>
    setTicked(ticked.includes(key) ? ticked.filter((each) => each !== key) : [...ticked, key]);
  const save = () =>
    MCP.AdoptFound(
      chosen.map(({ key }) => key),
      answers,
    ).catch((error: unknown) => {
      void found.refetch();
      throw error;
    });
  return (
    <Dialog title="Import servers" className="prompt wide mcp-dialog" onClose={onClose}>
      <h2>Import servers</h2>
      <Saving
        verb={chosen.length > 0 ? `Add ${plural(chosen.length, "server")}` : "Add"}
        disabled={chosen.length === 0}
        save={save}
        onClose={onClose}
      >
        <Loaded query={found} label="Looking…">
          {({ servers, problems }) => (
            <>
              {problems.map((problem) => (
                <Callout key={problem} level="warning" message={problem} />
              ))}
              <div className="card mcp-found">
                {servers.length === 0 && (
                  <Empty icon={SearchX} title="None found">
                    <p>Claude Desktop, Claude Code and Cursor have no servers in their settings on this computer.</p>
                  </Empty>
                )}
                {servers.map((server) => (
                  <Candidate
                    key={server.key}
                    server={server}
                    ticked={chosen.includes(server)}
                    onToggle={() => toggle(server.key)}
                  />
                ))}
              </div>
              <Needs servers={chosen} answers={answers} onChange={setAnswers} />
            </>
          )}
        </Loaded>
      </Saving>
    </Dialog>
  );
}

interface CandidateProps {
  server: mcpclient.Candidate;
  ticked: boolean;
  onToggle: () => void;
}

function Candidate({ server: { name, app, file, project, runs, problem }, ticked, onToggle }: CandidateProps) {
  const shortPath = useShortPath();
  return (
    <div className="stack mcp-server">
      <label className="row" title={file}>
        <input
          type="checkbox"
          aria-label={`Import ${name} from ${app}`}
          disabled={!!problem}
          checked={ticked}
          onChange={onToggle}
        />
        <span className="item-title">{name}</span>
        <span className="detail grow truncate">
          {app}
          {project && `, for ${shortPath(project)}. Here every folder gets it.`}
        </span>
      </label>
      {problem ? (
        <p className="detail">
          <Sentence text={problem} />
        </p>
      ) : (
        <pre className="output selectable">
          <Exact text={runs} />
        </pre>
      )}
    </div>
  );
}

import "./session.css";

import { useQuery } from "@tanstack/react-query";
import { Folder, Smartphone } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";

import { type Outgoing, Providers, Sessions, type Settings, Worktrees } from "../api";
import { cache } from "../api/cache";
import { queries } from "../api/queries";
import { deferred } from "../app/deferred";
import { focusComposer } from "../composer/focus";
import { Composer } from "../composer/Composer";
import { Starters } from "../composer/Starters";
import { openSession, useNavigation } from "../navigation/navigation";
import { Logo } from "../ui/Logo";
import { Segments } from "../ui/Segments";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";
import { usePlace } from "../worktree/place";
import { FolderPicker } from "./FolderPicker";
import { PhonePicker } from "./PhonePicker";
import { byRecency, isRunning, projectOf } from "./state";

const WorktreeHint = deferred(async () => (await import("../worktree/WorktreeHint")).WorktreeHint);

const kinds = [
  { value: "folder", label: "Folder", icon: Folder },
  { value: "task", label: "Phone", icon: Smartphone },
];

const words = {
  folder: {
    heading: "What shall we work on?",
    placeholder: "Describe the work. Type @ for a file, / for a command, ! for the shell.",
  },
  task: { heading: "What shall I do on your phone?", placeholder: "For example: turn on dark mode, then open Notes." },
};

/** What the person has chosen for the next session. It outlasts a look at another session. */
const useChosen = create<Partial<Settings> & { worktree?: boolean }>(() => ({}));

export function NewSession() {
  const chosen = useChosen();
  const defaults = useQuery(queries.defaultChoice).data;
  const sessions = byRecency(useQuery(queries.sessions).data ?? []);
  const [pickingFolder, setPickingFolder] = useState(false);

  const recentFolders = [...new Set(sessions.filter(({ settings }) => settings.kind === "folder").map(projectOf))];
  const task = chosen.kind === "task";
  const settings: Settings = {
    kind: task ? "task" : "folder",
    folder: task ? "" : (chosen.folder ?? recentFolders[0] ?? ""),
    phone: task ? (chosen.phone ?? "") : "",
    model: chosen.model ?? defaults?.model ?? "",
    thinking: chosen.thinking ?? defaults?.thinking ?? "",
    mode: chosen.mode ?? "ask",
  };

  const place = usePlace(settings.folder);
  const worktree = chosen.worktree === true && !task && place?.repository !== false;

  const configure = (change: Partial<Settings>) => {
    useChosen.setState(change);
    const { model, thinking } = { ...settings, ...change };
    if (change.model ?? change.thinking) attempt(Providers.SetDefault({ model, thinking }));
  };

  const start = async (outgoing: Outgoing) => {
    // A local server may have been started since the last look.
    const choice = settings.model ? {} : await cache.query(queries.defaultChoice);
    const complete = { ...settings, ...choice };
    if (complete.model && !task && !complete.folder) {
      setPickingFolder(true);
      return null;
    }
    const receipt = await (worktree ? Worktrees : Sessions).Start(complete, outgoing);
    if (receipt.session) {
      // Auto and a worktree are chosen for one session at a time.
      useChosen.setState({}, true);
      if (useNavigation.getState().session === 0) openSession(receipt.session);
    }
    return receipt;
  };

  const { heading, placeholder } = task ? words.task : words.folder;
  return (
    <main className="new-session">
      <div className="column stack">
        <header>
          <Logo size={44} />
          <h1>{heading}</h1>
        </header>
        <div className="row new-session-place">
          <Segments
            label="Work in"
            value={settings.kind}
            options={kinds}
            onChange={(kind) => configure({ kind })}
            onPointed={focusComposer}
          />
          {task ? (
            <PhonePicker serial={settings.phone} onChange={(phone) => configure({ phone })} />
          ) : (
            <FolderPicker
              folder={settings.folder}
              recent={recentFolders}
              open={pickingFolder}
              onOpenChange={setPickingFolder}
              onChange={(folder) => configure({ folder })}
            />
          )}
          {place?.repository && (
            <label className="row worktree-choice" title="Work on a copy of the repository, on a branch of its own">
              <Switch label="Own worktree" checked={worktree} onChange={(on) => useChosen.setState({ worktree: on })} />
              Own worktree
            </label>
          )}
        </div>
        <Composer session={0} settings={settings} placeholder={placeholder} onConfigure={configure} onSend={start} />
        {place?.repository && (worktree || sessions.some(isRunning)) && (
          <WorktreeHint
            folder={settings.folder}
            branch={place.branch}
            chosen={worktree}
            onChoose={() => useChosen.setState({ worktree: true })}
          />
        )}
        <Starters session={0} kind={task ? "task" : "folder"} />
      </div>
    </main>
  );
}

import "./assistant.css";

import { BookOpen, FileText, Lightbulb, Repeat, UserRound } from "lucide-react";
import { useEffect } from "react";

import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { Routines } from "../routines/Routines";
import { Segments } from "../ui/Segments";
import { attempt } from "../ui/toast";
import { Lessons } from "./Lessons";
import { MemoryFiles } from "./MemoryFiles";
import { Profile } from "./Profile";
import { keepUnsaved, useUnsaved } from "./unsaved";
import { WorkspaceFiles } from "./WorkspaceFiles";

const parts = [
  { value: "profile", label: "Profile", icon: UserRound, Part: Profile },
  { value: "workspace", label: "Workspace", icon: FileText, Part: WorkspaceFiles },
  { value: "memory", label: "Memory", icon: BookOpen, Part: MemoryFiles },
  { value: "lessons", label: "Lessons", icon: Lightbulb, Part: Lessons },
  { value: "routines", label: "Routines", icon: Repeat, Part: Routines },
];

const readAgain = () => void refresh(["workspace"]);

export function AssistantScreen() {
  const chosen = useUnsaved(({ part }) => part);
  useEffect(() => attempt(keepUnsaved()), []);
  useBackendEvent("workspace", readAgain);
  useBackendEvent("setting", readAgain);
  // The person may be coming back from another editor.
  useEffect(() => {
    window.addEventListener("focus", readAgain);
    return () => window.removeEventListener("focus", readAgain);
  }, []);
  return (
    <>
      <Segments label="Part" value={chosen} options={parts} onChange={(part) => useUnsaved.setState({ part })} />
      {parts.map(({ value, Part }) => value === chosen && <Part key={value} />)}
    </>
  );
}

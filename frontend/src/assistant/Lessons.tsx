import { useMutation, useQuery } from "@tanstack/react-query";
import { Folder, Globe, Lightbulb, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";

import { Memory, type memory } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { queries } from "../api/queries";
import { projectOf } from "../session/state";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { Select } from "../ui/Dropdown";
import { Form, Input } from "../ui/Form";
import { baseName, useShortPath } from "../ui/paths";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { readings } from "./readings";
import { useUnsaved } from "./unsaved";

const recentFolders = 8;

export function Lessons() {
  const lessons = useQuery(readings.lessons);
  const shortPath = useShortPath();
  useBackendEvent("lessons", () => void refresh(readings.lessons.queryKey));
  return (
    <>
      <Section title="Lessons" description="One-line facts that every later session is told. /remember adds one too.">
        <NewLesson />
      </Section>
      <Loaded query={lessons}>
        {(all) =>
          all.length === 0 ? (
            <div className="card">
              <Empty icon={Lightbulb} title="No lessons yet">
                <p>An agent may propose one. It is kept only if you approve its exact words.</p>
              </Empty>
            </div>
          ) : (
            [...new Set(all.map(({ project }) => project))].map((project) => (
              <Section key={project} title={shortPath(project) || "Everywhere"}>
                <div className="card lessons">
                  {all.map((lesson) => lesson.project === project && <LessonItem key={lesson.id} lesson={lesson} />)}
                </div>
              </Section>
            ))
          )
        }
      </Loaded>
    </>
  );
}

function NewLesson() {
  const text = useUnsaved(({ lesson }) => lesson);
  const [folder, setFolder] = useState("");
  const shortPath = useShortPath();
  const sessions = useQuery(queries.sessions).data ?? [];
  const folders = new Set(sessions.filter(({ settings }) => settings.kind === "folder").map(projectOf));
  const places = [...folders]
    .slice(0, recentFolders)
    .map((path) => ({ value: path, label: baseName(path), detail: shortPath(path) }));
  const add = useMutation({
    mutationFn: async () => {
      await Memory.AddLesson(folder, text);
      useUnsaved.setState(({ lesson }) => ({ lesson: lesson === text ? "" : lesson }));
    },
  });
  return (
    <Form className="stack" data-kept onSubmit={() => add.mutate()}>
      <div className="row">
        <Input
          label="New lesson"
          placeholder="Such as: Answer in metric units."
          value={text}
          onChange={(lesson) => useUnsaved.setState({ lesson })}
        />
        <Select
          label="Where it holds"
          icon={folder ? Folder : Globe}
          value={folder}
          options={[{ value: "", label: "Everywhere" }, ...places]}
          onChange={setFolder}
        />
        <Button type="submit" disabled={!text.trim()} busy={add.isPending}>
          Add
        </Button>
      </div>
      <Problem error={add.error} />
    </Form>
  );
}

function LessonItem({ lesson }: { lesson: memory.Lesson }) {
  const [typed, setTyped] = useState<string | null>(null);
  const save = useMutation({
    mutationFn: (text: string) => Memory.SaveLesson({ ...lesson, text }),
    onSuccess: () => setTyped(null),
  });
  if (typed === null) {
    return (
      <div className="row">
        <p className="grow selectable">{lesson.text}</p>
        <IconButton icon={Pencil} label="Edit the lesson" onClick={() => setTyped(lesson.text)} />
        <Confirm
          question="Delete this lesson?"
          action="Delete it"
          onConfirm={() => attempt(Memory.RemoveLesson(lesson.id))}
        >
          <IconButton icon={Trash2} label="Delete the lesson" />
        </Confirm>
      </div>
    );
  }
  return (
    <Form className="stack" onSubmit={() => save.mutate(typed)}>
      <div className="row">
        <Input label="Lesson" autoFocus value={typed} onChange={setTyped} />
        <Button onClick={() => setTyped(null)}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </div>
      <Problem error={save.error} />
    </Form>
  );
}

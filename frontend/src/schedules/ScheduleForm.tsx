import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";

import type { schedule } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Field, Form, Lines } from "../ui/Form";
import { capitalise } from "../ui/format";
import { Sentence } from "../ui/Sentence";
import { readings } from "./readings";

interface ScheduleFormProps {
  initial: { when: string; message: string };
  /** True for a schedule that exists, whose time stays as it is unless it is typed in. */
  editing?: boolean;
  onSave: (when: string, message: string) => Promise<unknown>;
  onCancel: () => void;
  /** Stands to the left of the buttons. */
  children?: ReactNode;
}

export function ScheduleForm({ initial, editing = false, onSave, onCancel, children }: ScheduleFormProps) {
  const [when, setWhen] = useState(initial.when);
  const [message, setMessage] = useState(initial.message);
  const whenBox = useRef<HTMLInputElement>(null);
  const preview = useQuery({ ...readings.preview(when), placeholderData: keepPreviousData }).data;
  const keepsTime = editing && when === initial.when;
  const save = useMutation({ mutationFn: () => onSave(keepsTime ? "" : when, message) });
  const ready = (keepsTime ? message !== initial.message : !!preview?.rule) && message.trim() !== "";
  const edit = (set: (value: string) => void) => (value: string) => {
    set(value);
    if (save.isError) save.reset();
  };
  const choose = (reading: string) => {
    setWhen(reading);
    whenBox.current?.focus();
  };
  return (
    <Form className="stack schedule-form" onSubmit={save.mutate}>
      <Field ref={whenBox} label="When" autoFocus value={when} onChange={edit(setWhen)} />
      <div className="row detail schedule-preview" role="status">
        {keepsTime && <p>The time stays as it is. Type another to change it.</p>}
        {preview && !keepsTime && <Meaning preview={preview} typed={when.trim() !== ""} onChoose={choose} />}
      </div>
      <Lines
        label="Message"
        aria-label="Scheduled message"
        placeholder="What should be done then"
        rows={2}
        value={message}
        onChange={edit(setMessage)}
      />
      <Problem error={save.error} />
      <footer className="row">
        <div className="row grow">{children}</div>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending} disabled={!ready}>
          {editing ? "Save" : "Add schedule"}
        </Button>
      </footer>
    </Form>
  );
}

interface MeaningProps {
  preview: schedule.Preview;
  typed: boolean;
  onChoose: (reading: string) => void;
}

function Meaning({ preview, typed, onChoose }: MeaningProps) {
  if (!typed) {
    return (
      <p>
        <Sentence text="Such as `in 30m`, `tomorrow 9:00`, `every weekday 8:00` or a cron line." />
      </p>
    );
  }
  if (preview.rule) {
    return (
      <p>
        <strong>{preview.rule}</strong>
        <br />
        {capitalise(preview.runs.join(" · "))}
      </p>
    );
  }
  return (
    <>
      <p>
        <Sentence text={preview.problem} />
      </p>
      {preview.readings.map((reading) => (
        <Button key={reading} onClick={() => onChoose(reading)}>
          {reading}
        </Button>
      ))}
    </>
  );
}

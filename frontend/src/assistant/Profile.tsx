import { useMutation, useQuery } from "@tanstack/react-query";

import { Workspace, type workspace } from "../api";
import { refresh } from "../api/cache";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Field, Form } from "../ui/Form";
import { Item, Section } from "../ui/Section";
import { Loaded } from "../ui/States";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";
import { HelperModel } from "./HelperModel";
import { readings, useStored } from "./readings";
import { useUnsaved } from "./unsaved";

const fields: { key: keyof workspace.Profile; label: string; example: string }[] = [
  { key: "assistantName", label: "The Assistant’s name", example: "Such as Juno" },
  { key: "assistantPersona", label: "Its manner", example: "Such as calm and brief" },
  { key: "userName", label: "Your name", example: "" },
  { key: "userPreferredAddress", label: "What it calls you", example: "" },
  { key: "timezone", label: "Time zone", example: "This computer’s, or such as Europe/Paris" },
  { key: "languagePreference", label: "Language", example: "The one that you write in" },
];

export function Profile() {
  const profile = useQuery(readings.profile);
  const [narrate, saveNarrate] = useStored("assistant.narrate");
  return (
    <>
      <Section
        title="Profile"
        description="Kept in IDENTITY.md and USER.md. You can also tell the Assistant in its chat."
      >
        <Loaded query={profile}>{(stored) => <ProfileForm stored={stored} />}</Loaded>
      </Section>
      <Section title="Messages">
        <div className="card">
          <Item title="Narrate tasks" detail="A model tells you of progress, and retells each result.">
            <Switch label="Narrate tasks" checked={narrate ?? false} onChange={(on) => attempt(saveNarrate(on))} />
          </Item>
          <Item title="Helper model" detail="It sorts your messages and narrates. A small, quick model is enough.">
            <HelperModel />
          </Item>
        </div>
      </Section>
    </>
  );
}

function ProfileForm({ stored }: { stored: workspace.Profile }) {
  const typed = useUnsaved(({ profile }) => profile);
  const changed = fields.some(({ key }) => (typed[key] ?? stored[key]) !== stored[key]);
  const save = useMutation({
    mutationFn: async () => {
      // A field that was not typed in stays as the files have it now.
      await Workspace.SetProfile({ ...(await Workspace.Profile()), ...typed });
      await refresh(readings.profile.queryKey);
      useUnsaved.setState(({ profile }) => ({ profile: profile === typed ? {} : profile }));
    },
  });
  return (
    <Form className="card" data-kept onSubmit={() => save.mutate()}>
      <div className="profile-fields">
        {fields.map(({ key, label, example }) => (
          <Field
            key={key}
            label={label}
            placeholder={example}
            maxLength={300}
            value={typed[key] ?? stored[key]}
            onChange={(value) => useUnsaved.setState({ profile: { ...typed, [key]: value } })}
          />
        ))}
      </div>
      <div className="stack">
        <Problem error={save.error} />
        <div className="row">
          <span className="grow detail" role="status">
            {changed ? "Not saved yet" : save.isSuccess && "Saved"}
          </span>
          <Button type="submit" variant="primary" disabled={!changed} busy={save.isPending}>
            Save
          </Button>
        </div>
      </div>
    </Form>
  );
}

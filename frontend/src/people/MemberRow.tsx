import { useMutation, useQuery } from "@tanstack/react-query";
import { MessageSquare, Pencil, Shield, Smartphone, Trash2 } from "lucide-react";
import { useState } from "react";

import { People, type people } from "../api";
import { queries } from "../api/queries";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { Select } from "../ui/Dropdown";
import { Form, Input } from "../ui/Form";
import { Item } from "../ui/Section";
import { roles } from "./roles";
import { Shares } from "./Shares";

export function MemberRow({ member, account }: { member: people.Member; account?: string }) {
  const { id, name, role } = member;
  const [newName, setNewName] = useState<string>();
  const [removing, setRemoving] = useState(false);
  const change = useMutation({ mutationFn: (call: () => Promise<void>) => call() });
  const sessions = useQuery(queries.sessions).data ?? [];
  const devices = useQuery(queries.devices).data?.devices ?? [];
  const rename = () => change.mutate(() => People.Rename(id, newName ?? "").then(() => setNewName(undefined)));
  return (
    <div className="stack">
      {newName === undefined ? (
        <Item title={<span className="truncate">{name}</span>} detail={account}>
          <Select
            label="Role"
            icon={Shield}
            value={role}
            options={roles}
            onChange={(chosen) => change.mutate(() => People.SetRole(id, chosen))}
          />
          <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setNewName(name)} />
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(!removing)} />
        </Item>
      ) : (
        <Form className="row" onSubmit={rename}>
          <Input label="Name" autoFocus value={newName} onChange={setNewName} onFocus={(e) => e.target.select()} />
          <Button onClick={() => setNewName(undefined)}>Cancel</Button>
          <Button type="submit" variant="primary">
            Save
          </Button>
        </Form>
      )}
      {removing ? (
        <Confirm
          action="Remove now"
          onConfirm={() => change.mutate(() => People.Remove(id))}
          onCancel={() => setRemoving(false)}
        >
          Remove {name}? Their access, work and schedules end at once.
        </Confirm>
      ) : (
        <>
          <Shares
            noun="session"
            icon={MessageSquare}
            shared={member.sessions.map(String)}
            choices={sessions
              .filter(({ settings }) => settings.kind !== "assistant")
              .map((each) => ({ value: String(each.id), label: each.title, detail: each.settings.folder }))}
            onChange={(session, shared) => change.mutate(() => People.ShareSession(id, Number(session), shared))}
          />
          {role === "guest" && (
            <Shares
              noun="phone"
              icon={Smartphone}
              shared={member.phones}
              choices={devices.map((each) => ({ value: each.serial, label: each.name, detail: each.serial }))}
              onChange={(serial, shared) => change.mutate(() => People.SharePhone(id, serial, shared))}
            />
          )}
        </>
      )}
      <Problem error={change.error} />
    </div>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { MessageSquare, Pencil, Puzzle, Shield, Smartphone, Trash2 } from "lucide-react";
import { useState } from "react";

import { People, type people } from "../api";
import { queries } from "../api/queries";
import { readings as extensions } from "../extensions/readings";
import { personAllowance } from "../spend/allowance";
import { LimitButton } from "../spend/LimitButton";
import { formatUse } from "../spend/money";
import { usePayer } from "../spend/readings";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm, ConfirmChoice } from "../ui/Confirm";
import { Select } from "../ui/Dropdown";
import { focusBack } from "../ui/focus";
import { Form, Input } from "../ui/Form";
import { Item } from "../ui/Section";
import { roles } from "./roles";
import { Shares } from "./Shares";

export function MemberRow({ member, account }: { member: people.Member; account?: string }) {
  const { id, name, role } = member;
  const [newName, setNewName] = useState<string>();
  const [lowering, setLowering] = useState(false);
  const change = useMutation({ mutationFn: (call: () => Promise<void>) => call() });
  const sessions = useQuery(queries.sessions).data ?? [];
  const devices = useQuery(queries.devices).data?.devices ?? [];
  const dropIns = useQuery(extensions.modules).data?.filter((each) => each.enabled && !each.builtin) ?? [];
  const setRole = (chosen: string) => change.mutate(() => People.SetRole(id, chosen));
  const rename = () => change.mutate(() => People.Rename(id, newName ?? "").then(() => setNewName(undefined)));
  return (
    <div className="stack">
      {newName === undefined ? (
        <Item title={<span className="truncate">{name}</span>} detail={account}>
          {role === "guest" && <Spent person={id} />}
          <ConfirmChoice
            open={lowering}
            question={`Make ${name} a viewer? Their work and schedules end at once.`}
            action="Make a viewer"
            onConfirm={() => setRole("viewer")}
            onClose={() => setLowering(false)}
          >
            <Select
              label="Role"
              icon={Shield}
              value={role}
              options={roles}
              onChange={(chosen) => (chosen === "viewer" ? setLowering(role !== chosen) : setRole(chosen))}
              onClosed={focusBack}
            />
          </ConfirmChoice>
          <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setNewName(name)} />
          <Confirm
            question={`Remove ${name}? Their access, work and schedules end at once.`}
            action="Remove now"
            onConfirm={() => change.mutate(() => People.Remove(id))}
          >
            <IconButton icon={Trash2} label={`Remove ${name}`} />
          </Confirm>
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
      {role === "guest" && (
        <Shares
          noun="drop-in"
          icon={Puzzle}
          ending="Their work can no longer use it."
          shared={member.extensions}
          choices={dropIns.map((each) => ({ value: each.name, label: each.title, detail: each.description }))}
          onChange={(dropIn, shared) => change.mutate(() => People.ShareExtension(id, dropIn, shared))}
        />
      )}
      <Problem error={change.error} />
    </div>
  );
}

function Spent({ person }: { person: string }) {
  const payer = usePayer(person);
  if (!payer) return null;
  const allowance = personAllowance(payer, false);
  return (
    <LimitButton allowance={allowance} variant="quiet" title={`What ${payer.name} has spent. Click to set a limit.`}>
      {formatUse(allowance.used, allowance.limit)}
      {allowance.limit === undefined && " · no limit"}
    </LimitButton>
  );
}

import "./people.css";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Users } from "lucide-react";

import { People } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dropdown, DropdownItem } from "../ui/Dropdown";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/States";
import { Bot } from "./Bot";
import { InviteDialog } from "./InviteDialog";
import { MemberRow } from "./MemberRow";
import { readings } from "./readings";
import { Rights } from "./Rights";
import { roles } from "./roles";

export function PeopleScreen() {
  useBackendEvent("people", () => void refresh(["people"]));
  const bot = useQuery(readings.bot);
  const members = useQuery(readings.members);
  const invite = useMutation({ mutationFn: (role: string) => People.Invite(role), gcTime: 0 });
  const connected = Boolean(bot.data?.bot);
  return (
    <>
      <Section title="Telegram" description="Give tasks, follow them and answer approvals from your own phone.">
        <Loaded query={bot}>{(status) => <Bot status={status} onLink={() => invite.mutate("owner")} />}</Loaded>
      </Section>
      <Section
        title="Invited people"
        action={
          <Dropdown
            align="end"
            trigger={
              <Button icon={Plus} disabled={!connected}>
                Invite
              </Button>
            }
          >
            {roles.map(({ value, icon }) => (
              <DropdownItem key={value} icon={icon} label={`Invite a ${value}`} onSelect={() => invite.mutate(value)} />
            ))}
          </Dropdown>
        }
      >
        <Problem error={invite.error} />
        <Loaded query={members}>
          {(all) => (
            <div className="card">
              {all.length === 0 && (
                <Empty icon={Users} title="Only you">
                  <p>{connected ? "Invite someone with a code or a link." : "Connect a bot to invite someone."}</p>
                </Empty>
              )}
              {all.map((member) => (
                <MemberRow key={member.id} member={member} account={bot.data?.accounts[member.id]} />
              ))}
            </div>
          )}
        </Loaded>
      </Section>
      <Rights />
      {invite.data && (
        <InviteDialog
          invite={invite.data}
          bot={bot.data?.bot ?? ""}
          onRenew={() => invite.mutate(invite.data.invitation.role)}
          onClose={invite.reset}
        />
      )}
    </>
  );
}

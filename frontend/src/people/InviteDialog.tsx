import { useQuery } from "@tanstack/react-query";
import { QRCodeSVG } from "qrcode.react";

import { People, type people, type telegram } from "../api";
import { useBackendEvent } from "../api/events";
import { LimitButton } from "../spend/LimitButton";
import { formatLimit, toDollars } from "../spend/money";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Item } from "../ui/Section";
import { attempt } from "../ui/toast";
import { useNow } from "../ui/useNow";
import { readings } from "./readings";

interface InviteProps {
  invite: telegram.Invite;
  bot: string;
  onRenew: () => void;
  onClose: () => void;
}

export function InviteDialog({ invite: { invitation, link }, bot, onRenew, onClose }: InviteProps) {
  const { id, code, role, expiresAt } = invitation;
  const seconds = Math.floor((expiresAt - useNow(1000)) / 1000);
  const { data: current = invitation } = useQuery(readings.invited(id));
  const stands = current !== null && seconds > 0;
  useBackendEvent("people", (change) => {
    if (change.redeemed === id) onClose();
  });
  const cancel = () => {
    onClose();
    attempt(People.Revoke(id));
  };
  const own = role === "owner";
  const title = own ? "Link your Telegram" : `Invite a ${role}`;
  return (
    // A code that gives all of the owner's rights does not outlive its dialog.
    <Dialog title={title} className="prompt wide invite-dialog" onClose={own ? cancel : onClose}>
      <h2>{title}</h2>
      {stands ? (
        <div className="row invite">
          <QRCodeSVG value={link} size={164} marginSize={4} role="img" title="The link as a QR code" />
          <div className="stack grow">
            <p>
              {own ? "Scan this with your phone" : "Have them scan this or open the link"}, and press Start. Or send the
              code to <span className="selectable">@{bot}</span>.
            </p>
            <div className="row">
              <code className="invite-code selectable">{code}</code>
              <CopyButton text={code} label="Copy the code" />
            </div>
            <div className="row">
              <span className="detail truncate selectable">{link}</span>
              <CopyButton text={link} label="Copy the link" />
            </div>
            <p className="detail invite-time">
              Works once, for {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")} more.
              {own && " Whoever uses it acts as you, so keep it to yourself."}
            </p>
          </div>
        </div>
      ) : (
        <Callout
          level="warning"
          message={seconds > 0 ? "Too many wrong codes were tried, so this one has ended." : "This code has expired."}
        >
          <Button onClick={onRenew}>Make a new one</Button>
        </Callout>
      )}
      {stands && !own && <InvitationLimit invitation={current} />}
      <footer>
        <Button onClick={cancel}>{own ? "Cancel" : "Cancel the invitation"}</Button>
        {!own && stands && (
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        )}
      </footer>
    </Dialog>
  );
}

function InvitationLimit({ invitation: { id, role, limit } }: { invitation: people.Invitation }) {
  if (role === "viewer") return null;
  const dollars = limit === undefined ? undefined : toDollars(limit);
  const allowance = {
    name: "New guest",
    covers: "It covers all the work that they ask for, and never resets.",
    used: { cost: 0, unpriced: false },
    limit: dollars,
    save: (typed: string) => People.LimitInvitation(id, typed),
  };
  return (
    <div className="card">
      <Item
        title={dollars === undefined ? "No spend limit" : `They can spend up to ${formatLimit(dollars)}`}
        detail="What they ask for is paid with your model credit."
      >
        <LimitButton allowance={allowance}>{dollars === undefined ? "Set limit" : "Change limit"}</LimitButton>
      </Item>
    </div>
  );
}

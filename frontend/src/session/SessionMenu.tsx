import { Ellipsis } from "lucide-react";

import type { Session } from "../api";
import { IconButton } from "../ui/Button";
import { Dropdown, DropdownItem } from "../ui/Dropdown";
import { sessionActions } from "./actions";

export function SessionMenu({ session, label, align }: { session: Session; label: string; align: "start" | "end" }) {
  return (
    <Dropdown align={align} trigger={<IconButton icon={Ellipsis} label={label} />}>
      {sessionActions(session).map((action) => (
        <DropdownItem key={action.label} icon={action.icon} label={action.label} onSelect={action.run} />
      ))}
    </Dropdown>
  );
}

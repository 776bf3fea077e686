import { useQuery } from "@tanstack/react-query";
import { Keyboard, Menu, Power } from "lucide-react";

import { Window } from "../api";
import { queries } from "../api/queries";
import { useControls } from "../extensions/added";
import { openOverlay, useNavigation } from "../navigation/navigation";
import { Dropdown, DropdownItem, DropdownSeparator } from "../ui/Dropdown";
import { shortcutLabel } from "../ui/keys";
import { attempt } from "../ui/toast";
import { screens } from "./screens";

export function MenuButton() {
  const unseen = useQuery(queries.notices).data?.filter((notice) => !notice.seen).length ?? 0;
  const count = unseen > 0 && (
    <span className="badge" data-tone="info" title="New notices">
      {unseen}
    </span>
  );
  const inSession = useNavigation((state) => state.session !== 0);
  const added = useControls("menu").filter((row) => inSession || !row.needsSession);
  return (
    <Dropdown
      trigger={
        <button type="button" className="sidebar-line">
          <Menu />
          <span className="grow">Menu</span>
          {count}
        </button>
      }
    >
      {screens.map(({ id, icon, label, shortcut }) => (
        <DropdownItem
          key={id}
          icon={icon}
          label={label}
          hint={id === "notices" ? count : shortcut && <kbd>{shortcutLabel(shortcut)}</kbd>}
          onSelect={() => openOverlay(id)}
        />
      ))}
      {added.length > 0 && <DropdownSeparator />}
      {added.map(({ module, id, icon, label, note, run }) => (
        <DropdownItem
          key={`${module}/${id}`}
          icon={icon}
          label={label}
          hint={<span className="detail">{note}</span>}
          onSelect={run}
        />
      ))}
      <DropdownSeparator />
      <DropdownItem
        icon={Keyboard}
        label="Keyboard shortcuts"
        hint={<kbd>{shortcutLabel("/")}</kbd>}
        onSelect={() => openOverlay("keys")}
      />
      <DropdownItem icon={Power} label="Quit Sidepocket" onSelect={() => attempt(Window.Quit())} />
    </Dropdown>
  );
}

import { useQuery } from "@tanstack/react-query";

import { Window } from "../api";
import { queries } from "../api/queries";
import { Item } from "../ui/Section";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";

const key = "team.enabled";

export function TeamSwitch() {
  const enabled = useQuery(queries.settings).data?.[key] === true;
  return (
    <div className="card">
      <Item title="Linked sessions" detail="Let an agent start other sessions in its folder and message them as peers.">
        <Switch
          label="Linked sessions"
          checked={enabled}
          onChange={(on) => attempt(Window.SetSetting(key, JSON.stringify(on)))}
        />
      </Item>
    </div>
  );
}

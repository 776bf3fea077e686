import { useQuery } from "@tanstack/react-query";

import { Schedules } from "../api";
import { refresh } from "../api/cache";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";
import { readings } from "./readings";

export function StartAtLogin() {
  const on = useQuery(readings.startsAtLogin).data;
  return (
    <Switch
      label="Start at login"
      checked={on ?? false}
      onChange={(wanted) =>
        attempt(Schedules.StartAtLogin(wanted).then(() => refresh(readings.startsAtLogin.queryKey)))
      }
    />
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { Phones } from "../api";
import { refresh } from "../api/cache";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { toolsOffer } from "./setup";

/** The offer for a phone on which only ASCII can be typed. */
export function GetScrcpy() {
  const address = useQuery(toolsOffer).data?.scrcpy;
  const download = useMutation({
    mutationFn: () => Phones.DownloadScrcpy().then(() => refresh(queries.devices.queryKey)),
  });
  return (
    <>
      <Callout
        level="info"
        message="Optional: to type characters such as é or ü, tasks need scrcpy’s server, a small free program. Nothing is installed on the phone."
      >
        <Button icon={Download} busy={download.isPending} onClick={() => download.mutate()}>
          Download scrcpy’s server
        </Button>
      </Callout>
      {address && <p className="detail selectable">It comes from {address}, and is checked before use.</p>}
      <Problem error={download.error} />
    </>
  );
}

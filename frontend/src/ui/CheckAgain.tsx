import { RefreshCw } from "lucide-react";

import { Button } from "./Button";
import { attempt } from "./toast";

export function CheckAgain({ busy, check }: { busy: boolean; check: () => Promise<unknown> }) {
  return (
    <Button variant="quiet" icon={RefreshCw} busy={busy} onClick={() => attempt(check())}>
      Check again
    </Button>
  );
}

import { failureOf } from "../api/failure";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";

/** Why a key was not taken. When only the keychain stood in the way, the key can be held in memory. */
export function KeyProblem({ error, onHold }: { error: unknown; onHold: () => void }) {
  return (
    <Problem error={error}>
      {failureOf(error).kind === "keychain" && <Button onClick={onHold}>Hold the key until I quit</Button>}
    </Problem>
  );
}

import { act, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import { closeOverlay, openOverlay } from "../navigation/navigation";
import { HeldBack } from "../spend/HeldBack";
import { fakeBackend } from "../testing/backend";
import { session } from "../testing/samples";
import { show } from "../testing/show";
import { toast } from "../ui/toast";
import { Toasts } from "../ui/Toasts";
import { Refusal } from "./Refusal";

const { settings } = session();

function refuse(kind: string) {
  const { emit } = fakeBackend({ Sessions: { List: () => Promise.resolve([]) } });
  const onOutdated = vi.fn();
  const at = (folder: string) => (
    <Refusal failure={{ kind, message: "No." }} session={0} settings={{ ...settings, folder }} onOutdated={onOutdated}>
      {null}
    </Refusal>
  );
  const { rerender } = show(at("/gone"));
  return { emit, onOutdated, pick: (folder: string) => rerender(at(folder)) };
}

test("that there is no folder is said only until another is picked", () => {
  const { onOutdated, pick } = refuse("not-found");
  pick("/gone");
  expect(onOutdated).not.toHaveBeenCalled();
  pick("/there");
  expect(onOutdated).toHaveBeenCalledOnce();
});

test.each(["limit", "no-model", "device"])("a refusal of the kind %s goes with its own cause alone", (kind) => {
  const { emit, onOutdated } = refuse(kind);
  emit("devices", { devices: [{ problem: "It is offline." }] });
  expect(onOutdated).not.toHaveBeenCalled();
  for (const name of ["limits", "providers", "devices"]) emit(name, { devices: [{ problem: "" }] });
  expect(onOutdated).toHaveBeenCalledOnce();
});

test("a refusal goes when the person comes back from the Menu", () => {
  const { onOutdated } = refuse("sign-in");
  act(() => openOverlay("providers"));
  expect(onOutdated).not.toHaveBeenCalled();
  act(closeOverlay);
  expect(onOutdated).toHaveBeenCalledOnce();
});

test("a limit that holds a session is told once", async () => {
  const cause = "It has reached the spend limit of $1.00.";
  const held = session({ state: "held", heldBack: `${cause} Raise it.` });
  fakeBackend({ Sessions: { List: () => Promise.resolve([held]) } });
  toast("warning", `${cause} Raise it.`);
  show(
    <>
      <HeldBack session={held} />
      <Refusal failure={{ kind: "limit", message: cause }} session={1} settings={settings} onOutdated={vi.fn()}>
        {null}
      </Refusal>
      <Toasts />
    </>,
  );
  await screen.findByText(/was not sent/);
  expect(screen.getAllByText(cause, { exact: false })).toHaveLength(1);
});

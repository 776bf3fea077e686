import { screen } from "@testing-library/react";
import { expect, test } from "vitest";

import type { ModelInfo } from "../api";
import { ModelFacts } from "../providers/ModelFacts";
import { fakeBackend } from "../testing/backend";
import { session } from "../testing/samples";
import { show } from "../testing/show";
import { SessionCost } from "./SessionCost";

test("the header of a session that has cost nothing shows that cost", () => {
  fakeBackend({ Sessions: { List: () => Promise.resolve([]) } });
  show(<SessionCost session={session()} />);
  expect(screen.getByRole("button").textContent).toBe("$0.00");
});

test.each([
  [{ input: 0, output: 0 }, "local"],
  [{ input: 3, output: 15 }, "$3 / $15"],
])("a model on this computer with the price %j reads %s", (price, words) => {
  show(<ModelFacts model={{ local: true, window: 8192, price } as ModelInfo} />);
  expect(screen.getByTitle(/^Price/).textContent).toBe(words);
});

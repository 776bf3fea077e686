import { render } from "@testing-library/react";
import { expect, test } from "vitest";

import type { schedule } from "../api";
import { Rule } from "./Summary";

test.each([
  [0, "sent", "Finished"],
  [0, "failed", "Did not run"],
  [0, "missed", "Did not run"],
  [1, "retrying", "Waiting"],
])("a single run that is next at %d, and was %s, reads %s", (nextAt, outcome, badge) => {
  const { container } = render(<Rule schedule={{ rule: "Once", nextAt, outcome } as schedule.Schedule} />);
  expect(container.textContent).toBe(`Once${badge}`);
});

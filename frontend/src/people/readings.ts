import { People } from "../api";
import { fresh, list } from "../api/queries";

export const readings = {
  bot: fresh(["people", "bot"], () => People.Bot()),
  members: fresh(["people", "members"], () => list(People.List())),
  invited: (id: string) =>
    fresh(["people", "invited", id], async () => (await People.Invited()).find((each) => each.id === id) ?? null),
};

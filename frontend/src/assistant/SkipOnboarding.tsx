import { useQuery } from "@tanstack/react-query";

import { Assistant, Sessions } from "../api";
import { fresh } from "../api/queries";
import { focusComposer } from "../composer/focus";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

export function SkipOnboarding({ session }: { session: number }) {
  const due = useQuery({ ...fresh(["onboarding"], () => Assistant.Onboarding()), gcTime: 0 });
  if (!due.data) return null;
  const skip = () => {
    focusComposer();
    attempt(Sessions.Send(session, { key: "", steer: false, text: "/skip", pictures: [] }));
  };
  return <Button onClick={skip}>Skip the introductions</Button>;
}

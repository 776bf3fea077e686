import { useQuery } from "@tanstack/react-query";

import { Phones } from "../api";
import { fresh } from "../api/queries";
import { Picture } from "../ui/Picture";
import { Loaded } from "../ui/States";

/** The answer to /screen. subject is a serial, or "" for the default phone. */
export function ScreenCard({ subject }: { subject: string }) {
  const screen = useQuery({ ...fresh(["screen", subject], () => Phones.Screenshot(subject)), gcTime: 0 });
  return (
    <div className="card">
      <Loaded query={screen}>
        {(source) => (
          <div className="row">
            <Picture source={source} label="The phone’s screen" />
            <p className="detail">The phone’s screen just now. Click it for the full size.</p>
          </div>
        )}
      </Loaded>
    </div>
  );
}

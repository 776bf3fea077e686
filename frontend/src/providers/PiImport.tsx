import { useMutation, useQuery } from "@tanstack/react-query";

import { Providers } from "../api";
import { refreshProviders } from "../api/cache";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";

/** Offers the API keys that Pi has, if there are any. */
export function PiImport() {
  const ids = useQuery(queries.piKeys).data ?? [];
  const providers = useQuery(queries.providers).data;
  const importKeys = useMutation({ mutationFn: () => Providers.ImportPiKeys(), onSettled: refreshProviders });
  const names = ids.map((id) => providers?.find((provider) => provider.id === id)?.name ?? id);
  return (
    <>
      {names.length > 0 && (
        <Callout level="info" message={`Pi has API keys for ${new Intl.ListFormat("en").format(names)}.`}>
          <Button busy={importKeys.isPending} onClick={() => importKeys.mutate()}>
            Import from Pi
          </Button>
        </Callout>
      )}
      <Problem error={importKeys.error} />
    </>
  );
}

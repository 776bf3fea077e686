import { useMutation } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useEffect, useState } from "react";

import { type Provider, Providers } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Form, Input } from "../ui/Form";
import { Link } from "../ui/Link";
import { Spinner } from "../ui/Spinner";
import { attempt } from "../ui/toast";
import { KeyProblem } from "./KeyProblem";

export function SignIn({ provider, onDone }: { provider: Provider; onDone: () => void }) {
  const [key, setKey] = useState("");
  const signIn = useMutation({
    mutationFn: (untilQuit: boolean) => Providers.SignIn(provider.id, key.trim(), untilQuit),
    onSuccess: onDone,
    // The cache would otherwise hold this function, and the key with it, for minutes after the form is gone.
    gcTime: 0,
  });
  return (
    <>
      <Form className="row" onSubmit={() => signIn.mutate(false)}>
        <Input label="API key" type="password" placeholder="Paste an API key" autoFocus value={key} onChange={setKey} />
        <Button type="submit" variant="primary" busy={signIn.isPending} disabled={!key.trim()}>
          Save key
        </Button>
      </Form>
      <KeyProblem error={signIn.error} onHold={() => signIn.mutate(true)} />
      <p className="detail">
        {provider.hint} {provider.keyUrl && <Link address={provider.keyUrl}>Get a key</Link>}
      </p>
      {provider.browserSignIn && <BrowserSignIn provider={provider} onDone={onDone} />}
    </>
  );
}

function BrowserSignIn({ provider, onDone }: { provider: Provider; onDone: () => void }) {
  const signIn = useMutation({ mutationFn: () => Providers.BrowserSignIn(provider.id), onSuccess: onDone });
  const waiting = signIn.isPending;
  // The callback must not go on listening once the person has left this form.
  useEffect(() => (waiting ? () => attempt(Providers.CancelBrowserSignIn()) : undefined), [waiting]);
  return (
    <>
      {waiting ? (
        <p className="row muted" role="status">
          <Spinner />
          Finish signing in in your browser…
        </p>
      ) : (
        <div className="row">
          <Button icon={ExternalLink} onClick={() => signIn.mutate()}>
            {provider.browserSignIn}
          </Button>
        </div>
      )}
      <Problem error={signIn.error} />
    </>
  );
}

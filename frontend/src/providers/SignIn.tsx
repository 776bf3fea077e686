import { useMutation } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useState } from "react";

import { type Provider, Providers } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Form, Input } from "../ui/Form";
import { Link } from "../ui/Link";
import { BrowserWait, useBrowserSignIn } from "./browserSignIn";
import { KeyProblem } from "./KeyProblem";

export function SignIn({ provider, onDone }: { provider: Provider; onDone: () => void }) {
  const [key, setKey] = useState("");
  const [workspace, setWorkspace] = useState("");
  const signIn = useMutation({
    mutationFn: (untilQuit: boolean) => Providers.SignIn(provider.id, key.trim(), workspace, untilQuit),
    onSuccess: onDone,
    // The cache would otherwise hold this function, and the key with it, for minutes after the form is gone.
    gcTime: 0,
  });
  return (
    <>
      <Form className="row" onSubmit={() => signIn.mutate(false)}>
        <Input label="API key" type="password" placeholder="Paste an API key" autoFocus value={key} onChange={setKey} />
        {provider.id === "anthropic" && (
          <Input
            label="Workspace id"
            placeholder="Workspace id, usually empty"
            value={workspace}
            onChange={setWorkspace}
          />
        )}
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
  const signIn = useBrowserSignIn(Providers.BrowserSignIn, onDone);
  return (
    <>
      {signIn.isPending ? (
        <BrowserWait />
      ) : (
        <div className="row">
          <Button icon={ExternalLink} onClick={() => signIn.mutate(provider.id)}>
            {provider.browserSignIn}
          </Button>
        </div>
      )}
      <Problem error={signIn.error} />
    </>
  );
}

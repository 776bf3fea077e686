import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { Providers } from "../api";
import { Button } from "../ui/Button";
import { Field, Form } from "../ui/Form";
import { Item } from "../ui/Section";
import { KeyProblem } from "./KeyProblem";

export function AddServer() {
  const [open, setOpen] = useState(false);
  return (
    <div className="stack">
      <Item title="Another server" detail="LM Studio, llama.cpp, vLLM, DeepSeek or any OpenAI-compatible address">
        <Button variant={open ? "quiet" : "plain"} onClick={() => setOpen(!open)}>
          {open ? "Cancel" : "Add a server"}
        </Button>
      </Item>
      {open && <ServerForm onDone={() => setOpen(false)} />}
    </div>
  );
}

function ServerForm({ onDone }: { onDone: () => void }) {
  const [address, setAddress] = useState("");
  const [name, setName] = useState("");
  const [key, setKey] = useState("");
  const add = useMutation({
    mutationFn: (untilQuit: boolean) => Providers.AddServer(name.trim(), address.trim(), key.trim(), untilQuit),
    onSuccess: onDone,
    gcTime: 0,
  });
  return (
    <Form className="stack" onSubmit={() => add.mutate(false)}>
      <Field label="Address" placeholder="Such as localhost:1234" autoFocus value={address} onChange={setAddress} />
      <div className="fields">
        <Field label="Name" placeholder="Such as LM Studio" value={name} onChange={setName} />
        <Field label="Key, if it needs one" type="password" value={key} onChange={setKey} />
        <Button type="submit" variant="primary" busy={add.isPending} disabled={!address.trim()}>
          Add
        </Button>
      </div>
      <KeyProblem error={add.error} onHold={() => add.mutate(true)} />
    </Form>
  );
}

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { Phones } from "../api";
import { refresh } from "../api/cache";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Field, Form } from "../ui/Form";
import { Section } from "../ui/Section";

export function WifiForm() {
  const [address, setAddress] = useState("");
  const [code, setCode] = useState("");
  const connect = useMutation({
    mutationFn: (pairingCode: string) => Phones.Connect(address, pairingCode),
    onSuccess: () => {
      setCode("");
      return refresh(queries.devices.queryKey);
    },
  });
  const paired = "Paired. If the phone is not listed, connect to the address on its Wireless debugging screen.";
  return (
    <Section
      title="Connect over Wi-Fi"
      description="On the phone, open Developer options → Wireless debugging. The first time, choose “Pair device with pairing code”."
    >
      <Form className="fields" onSubmit={() => connect.mutate(code.trim())}>
        <Field
          label="Address and port"
          placeholder="Such as 192.168.1.20:37099"
          value={address}
          onChange={setAddress}
        />
        <Field label="Pairing code, the first time" placeholder="Six digits" value={code} onChange={setCode} />
        <Button type="submit" busy={connect.isPending} disabled={!address.trim()}>
          {code.trim() ? "Pair" : "Connect"}
        </Button>
      </Form>
      <Problem error={connect.error} />
      {connect.isSuccess && <Callout level="info" message={connect.variables ? paired : "Connected."} />}
    </Section>
  );
}

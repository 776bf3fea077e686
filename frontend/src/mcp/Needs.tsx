import type { mcpclient } from "../api";
import { Callout } from "../ui/Callout";
import { Field } from "../ui/Form";

interface NeedsProps {
  servers: mcpclient.Candidate[];
  answers: Record<string, string>;
  onChange: (answers: Record<string, string>) => void;
  focus?: boolean;
}

/** Says which variables the servers would get from the environment, and asks for those that have no value. */
export function Needs({ servers, answers, onChange, focus }: NeedsProps) {
  const taken = servers.flatMap(({ name, needs }) => {
    const known = needs
      .filter((need) => need.known && !need.name.startsWith("input:"))
      .map((need) => `\`${need.name}\``);
    return known.length > 0 ? `${name} gets ${known.join(", ")} from your environment.` : [];
  });
  const asked = new Map(
    servers.flatMap(({ needs }) => needs.filter((need) => !need.known).map((need) => [need.name, need] as const)),
  );
  return (
    <>
      {taken.length > 0 && <Callout level="info" message={taken.join(" ")} />}
      {[...asked.values()].map(({ name, about, secret }, index) => (
        <Field
          key={name}
          label={about || `Value of \${${name}}`}
          type={secret ? "password" : "text"}
          autoFocus={focus && index === 0}
          value={answers[name] ?? ""}
          onChange={(value) => onChange({ ...answers, [name]: value })}
        />
      ))}
    </>
  );
}

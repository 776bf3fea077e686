import "./extensions.css";

import { useQuery } from "@tanstack/react-query";
import { Puzzle, Store } from "lucide-react";
import { useState } from "react";

import type { extension } from "../api";
import { CodeBlock } from "../markdown/CodeBlock";
import { CopyButton } from "../ui/CopyButton";
import { useShortPath } from "../ui/paths";
import { Section } from "../ui/Section";
import { Segments } from "../ui/Segments";
import { Loaded } from "../ui/States";
import { Gallery } from "./gallery/Gallery";
import { ModuleRow } from "./ModuleRow";
import { readings } from "./readings";

const parts = [
  { value: "installed", label: "Installed", icon: Puzzle },
  { value: "gallery", label: "Gallery", icon: Store },
];

const firstModule = `export default (host, web) => {
  web.command("say-hello", {
    description: "Greet me",
    scope: "conversation",
    handler: () => ({ type: "card", output: "Hello!" }),
  });
};`;

export function ExtensionsScreen() {
  const [part, setPart] = useState("installed");
  const modules = useQuery(readings.modules);
  return (
    <>
      <Segments label="Part" value={part} options={parts} onChange={setPart} />
      {part === "gallery" ? (
        <Gallery onInstalled={() => setPart("installed")} />
      ) : (
        <Loaded query={modules}>{(all) => <Installed modules={all} />}</Loaded>
      )}
    </>
  );
}

function Installed({ modules }: { modules: extension.Info[] }) {
  const fromGallery = useQuery(readings.installed).data;
  const rows = (builtin: boolean) =>
    modules
      .filter((module) => module.builtin === builtin)
      .map((module) => (
        <ModuleRow key={module.name} module={module} origin={fromGallery?.find(({ name }) => name === module.name)} />
      ));
  const [dropIns, builtIns] = [rows(false), rows(true)];
  return (
    <>
      {dropIns.length > 0 && (
        <Section title="Drop-ins" description="Extensions that you have added.">
          <div className="card">{dropIns}</div>
        </Section>
      )}
      <Section title="Built in" description="Turn on what you want Sidepocket to do. The Gallery has more.">
        <div className="card">{builtIns}</div>
      </Section>
      <WriteOne summary={dropIns.length > 0 ? "Write another extension" : "Write your first extension"} />
    </>
  );
}

function WriteOne({ summary }: { summary: string }) {
  const folder = useQuery(readings.folder).data ?? "";
  const shorten = useShortPath();
  return (
    <details className="first-module">
      <summary>{summary}</summary>
      <div className="stack">
        <p className="muted">
          A drop-in is a .ts or .js file in this folder, and reloads when you save it. Save the code below as{" "}
          <code className="inline-code">hello.ts</code>, turn it on here, then type{" "}
          <code className="inline-code">/say-hello</code> in a session.
        </p>
        <div className="row">
          <code className="selectable">{shorten(folder)}</code>
          <CopyButton text={folder} label="Copy the folder’s path" />
        </div>
        <CodeBlock code={firstModule} language="typescript" />
      </div>
    </details>
  );
}

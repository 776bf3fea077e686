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
import { Empty, Loaded } from "../ui/States";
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
  const folder = useQuery(readings.folder).data ?? "";
  const fromGallery = useQuery(readings.installed).data;
  const shorten = useShortPath();
  const rows = (builtin: boolean) =>
    modules
      .filter((module) => module.builtin === builtin)
      .map((module) => (
        <ModuleRow key={module.name} module={module} origin={fromGallery?.find(({ name }) => name === module.name)} />
      ));
  const [dropIns, builtIns] = [rows(false), rows(true)];
  return (
    <>
      <Section title="Drop-ins" description="A .ts or .js file in this folder. It reloads when you save it.">
        <div className="card">
          <div className="row module-folder">
            <code className="grow selectable">{shorten(folder)}</code>
            <CopyButton text={folder} label="Copy the folder’s path" />
          </div>
          {dropIns.length > 0 ? dropIns : <FirstModule />}
        </div>
      </Section>
      {builtIns.length > 0 && (
        <Section title="Built in">
          <div className="card">{builtIns}</div>
        </Section>
      )}
    </>
  );
}

function FirstModule() {
  return (
    <div className="first-module">
      <Empty icon={Puzzle} title="Write your first extension">
        <p>
          Save this in the folder as <code className="inline-code">hello.ts</code>, turn it on here, then type{" "}
          <code className="inline-code">/say-hello</code> in a session.
        </p>
      </Empty>
      <CodeBlock code={firstModule} language="typescript" />
    </div>
  );
}

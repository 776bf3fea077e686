import "./settings.css";

import { useQuery } from "@tanstack/react-query";
import { Minus, Monitor, Moon, Plus, Sun } from "lucide-react";

import { queries } from "../api/queries";
import { StartAtLogin } from "../schedules/StartAtLogin";
import { IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { shortcutLabel } from "../ui/keys";
import { NumberItem } from "../ui/NumberItem";
import { useShortPath } from "../ui/paths";
import { Item, Section } from "../ui/Section";
import { Segments } from "../ui/Segments";
import { Loaded } from "../ui/States";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";
import { WorktreeList } from "../worktree/WorktreeList";
import { Doctor } from "./Doctor";
import { Grants } from "./Grants";
import { saveSetting, useSetting } from "./setting";
import { changeTextSize } from "./textSize";

const themes = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
];

export function SettingsScreen() {
  const theme = useSetting("theme") ?? "system";
  const textSize = useSetting("textSize") ?? 100;
  const sandbox = useSetting("sandbox") ?? true;
  return (
    <>
      <Section title="General">
        <div className="card">
          <Item title="Theme">
            <Segments
              label="Theme"
              value={theme}
              options={themes}
              onChange={(value) => attempt(saveSetting("theme", value))}
            />
          </Item>
          <Item title="Text size" detail={`Also ${shortcutLabel("+")} and ${shortcutLabel("−")}.`}>
            <div className="row">
              <IconButton icon={Minus} label="Smaller text" repeats onClick={() => changeTextSize(-1)} />
              <output>{textSize}%</output>
              <IconButton icon={Plus} label="Larger text" repeats onClick={() => changeTextSize(1)} />
            </div>
          </Item>
          <Item title="Start at login" detail="Keeps schedules, watches and Telegram going without a click.">
            <StartAtLogin />
          </Item>
          <Item
            title="Sandbox"
            detail="Keeps commands to their folder, so most need no approval. Without it they have all your rights."
          >
            <Switch label="Sandbox" checked={sandbox} onChange={(on) => attempt(saveSetting("sandbox", on))} />
          </Item>
          <NumberSetting name="agent.maxSteps" title="Step limit" detail="A phone task stops after this many steps." />
          <NumberSetting
            name="screenshotsMB"
            title="Screenshots, in MB"
            detail="Past this size the oldest are removed. Pictures that you attach stay."
          />
        </div>
      </Section>
      <Grants />
      <WorktreeList />
      <Doctor />
      <About />
    </>
  );
}

function NumberSetting({
  name,
  ...words
}: {
  name: "agent.maxSteps" | "screenshotsMB";
  title: string;
  detail: string;
}) {
  return <NumberItem {...words} value={useSetting(name) ?? 0} onSave={(value) => saveSetting(name, value)} />;
}

function About() {
  const about = useQuery(queries.about);
  const shortPath = useShortPath();
  return (
    <Section title="About">
      <Loaded query={about}>
        {({ dataDir, version }) => (
          <div className="card">
            <Item title="Data folder" detail={shortPath(dataDir)}>
              <CopyButton text={dataDir} label="Copy the path" />
            </Item>
            <Item title="Version" detail={version} />
          </div>
        )}
      </Loaded>
    </Section>
  );
}

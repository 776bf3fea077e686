import { common, createLowlight } from "lowlight";

const highlighter = createLowlight(common);
const others: Record<string, string> = { htm: "html", vue: "html", svelte: "html", jsonl: "json", cfg: "ini" };
/** A longer line is data rather than code, and a longer text would keep others waiting. */
const [longestLine, longestText] = [2000, 600_000];

type Nodes = ReturnType<typeof highlighter.highlight>["children"];

/** For each line, its runs as "length class,". */
function colour(language: string, lines: string[]): string[] {
  const text = lines.map((line) => (line.length > longestLine ? "" : line)).join("\n");
  const runs = lines.map(() => "");
  let line = 0;
  const walk = (nodes: Nodes, name: string) => {
    for (const node of nodes) {
      if (node.type === "element") walk(node.children, String([node.properties.className].flat()[0]));
      if (node.type !== "text") continue;
      node.value.split("\n").forEach((piece, index) => {
        if (index > 0) line++;
        if (piece) runs[line] = `${runs[line] ?? ""}${piece.length} ${name},`;
      });
    }
  };
  if (highlighter.registered(language)) walk(highlighter.highlight(language, text.slice(0, longestText)).children, "");
  return runs;
}

// One string is far quicker to hand over than many.
onmessage = ({ data: { path, pieces } }: MessageEvent<{ path: string; pieces: string[][] }>) => {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = Object.hasOwn(others, ending) ? (others[ending] ?? "") : ending;
  postMessage(pieces.flatMap((lines) => colour(language, lines)).join("\n"));
};

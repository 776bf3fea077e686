import { useEffect, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";

import { Code, CodeLine } from "../pane/Code";
import { coloursOf } from "../pane/colours";

export function Source({ path, text, target }: { path: string; text: string; target: { line: number } }) {
  const lines = useMemo(() => text.replace(/\n$/, "").split("\n"), [text]);
  const colours = useMemo(() => coloursOf(path, [lines]), [path, lines]);
  const list = useRef<VirtualizerHandle>(null);
  useEffect(() => {
    if (target.line > 0) list.current?.scrollToIndex(target.line - 1, { align: "center" });
  }, [target]);
  return (
    <div className="rows files-source" role="group" aria-label="Text of the file" tabIndex={0}>
      <Virtualizer ref={list} data={lines} itemSize={19}>
        {(line, index) => (
          <CodeLine key={index} text={line} aria-current={index + 1 === target.line ? "location" : undefined}>
            <span>{index + 1}</span>
            <span />
            <Code text={line} colours={colours} line={index} />
          </CodeLine>
        )}
      </Virtualizer>
    </div>
  );
}

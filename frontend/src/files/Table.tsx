import { Sheet } from "lucide-react";
import { useMemo, useRef } from "react";
import { Virtualizer } from "virtua";

import { Empty } from "../ui/States";

/** A column's width in characters, and how much of a cell is drawn. */
const [narrowest, widest, longestCell] = [3, 40, 1000];
const number = /^[-+(]?[$€£¥]?\s?\d[\d.,\s]*[%)€]?( \[=.*)?$/;

/** Rows that each begin with their number. The first stays in view. */
export function Table({ rows }: { rows: string[][] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [head, body, widths] = useMemo(() => [rows[0], rows.slice(1), widthsOf(rows)] as const, [rows]);
  if (!head) return <Empty icon={Sheet} title="There is nothing in it" />;
  const sizes = widths.map((width) => `calc(${width}ch + 18px)`);
  const draw = (cells: string[], index: number) => (
    <div
      key={index}
      className="files-row"
      role="row"
      aria-rowindex={index + 1}
      style={{ gridTemplateColumns: sizes.join(" ") }}
    >
      {(index === 0 ? widths.map((_, column) => cells[column] ?? "") : cells).map((cell, column) => (
        <span
          key={column}
          role={column === 0 ? "rowheader" : index === 0 ? "columnheader" : "cell"}
          data-number={cell.length < longestCell && number.test(cell)}
          title={cell.length > (widths[column] ?? 0) ? cell.slice(0, longestCell) : undefined}
        >
          {cell.slice(0, longestCell)}
        </span>
      ))}
    </div>
  );
  return (
    <div
      ref={scroller}
      className="rows files-table"
      role="table"
      aria-label="Table"
      aria-rowcount={rows.length}
      tabIndex={0}
    >
      <div
        className="selectable"
        style={{ width: `calc(${widths.reduce((sum, width) => sum + width)}ch + ${18 * widths.length}px)` }}
      >
        {draw(head, 0)}
        <Virtualizer data={body} scrollRef={scroller} itemSize={26} startMargin={26}>
          {(cells, index) => draw(cells, index + 1)}
        </Virtualizer>
      </div>
    </div>
  );
}

function widthsOf(rows: string[][]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach(
      (cell, column) => (widths[column] = Math.max(widths[column] ?? narrowest, Math.min(cell.length, widest))),
    );
  }
  return widths;
}

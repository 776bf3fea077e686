import { type ComponentProps, type KeyboardEvent, type ReactElement, type RefObject, useId, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";

/** What a row spreads on its element. */
export interface RowMarks {
  id: string | undefined;
  "data-cursor": boolean;
}

interface RowListProps<T> extends Omit<ComponentProps<"div">, "children" | "onScrollEnd"> {
  list: RefObject<VirtualizerHandle | null>;
  rows: T[];
  rowHeight: number;
  /** The row that the keyboard is on. It stays in the page, and so keeps the focus that is in it. */
  cursor: number;
  onCursor: (index: number) => void;
  /** Hears the other keys, and returns true for one that it has used. */
  onKey: (key: string, row: T) => boolean;
  onScrollEnd?: () => void;
  children: (row: T, index: number, marks: RowMarks) => ReactElement;
}

/** A list of any length that is one stop for Tab, and draws only the rows in view. */
export function RowList<T>(props: RowListProps<T>) {
  const {
    list,
    rows,
    rowHeight,
    cursor: wanted,
    onCursor,
    onKey,
    onScrollEnd,
    children,
    className = "",
    ...rest
  } = props;
  const id = useId();
  const following = useRef(false);
  const cursor = Math.min(wanted, rows.length - 1);

  const onKeyDown = (event: KeyboardEvent) => {
    const [view, row] = [list.current, rows[cursor]];
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey || !view) return;
    const first = view.findItemIndex(view.scrollOffset);
    const last = view.findItemIndex(view.scrollOffset + view.viewportSize);
    // After a scroll by other means, the keys go on from what is in view.
    const from = !following.current && (cursor < first || cursor > last) ? first : cursor;
    const page = Math.max(last - first - 1, 1);
    const moves = { ArrowDown: from + 1, ArrowUp: from - 1, PageDown: from + page, PageUp: from - page };
    const to = { ...moves, Home: 0, End: rows.length }[event.key];
    if (to !== undefined) {
      const index = Math.min(Math.max(to, 0), rows.length - 1);
      view.scrollToIndex(index, { align: "nearest" });
      onCursor(index);
    }
    following.current = true;
    if (to !== undefined || (row !== undefined && onKey(event.key, row))) event.preventDefault();
  };

  return (
    <div
      {...rest}
      className={`rows ${className}`}
      tabIndex={0}
      aria-activedescendant={cursor >= 0 ? id : undefined}
      onKeyDown={onKeyDown}
      onWheel={() => (following.current = false)}
      onPointerDown={() => (following.current = false)}
      onBlur={() => (following.current = false)}
    >
      <Virtualizer
        ref={list}
        data={rows}
        itemSize={rowHeight}
        bufferSize={5 * rowHeight}
        keepMounted={cursor >= 0 ? [cursor] : []}
        onScrollEnd={onScrollEnd}
      >
        {(row, index) =>
          children(row, index, { id: index === cursor ? id : undefined, "data-cursor": index === cursor })
        }
      </Virtualizer>
    </div>
  );
}

import { act, fireEvent, render, screen, waitFor } from "@testing-library/react";
import fc from "fast-check";
import { expect, test, vi } from "vitest";

import { useNavigation } from "../navigation/navigation";
import { fakeBackend } from "../testing/backend";
import { Markdown } from "./Markdown";
import { ScrollerContext } from "./room";

const draw = (text: string) => render(<Markdown text={text} />).container;
const textsOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" }).map((chosen) => chosen.join(""));

const structure = [
  "\n",
  "\n\n",
  "- ",
  "1. ",
  "> ",
  "# ",
  "```",
  "    ",
  "| a ",
  "|---|",
  "===",
  "**",
  "`",
  "word ",
  "\r\n",
];
const hostile = [
  ...["<script>", "</script>", "<img src=x onerror=f()>", "<iframe>", "<style>", "<!--", "<a href='", "<form>", ">"],
  ...["[x](", "![x](", ")", "[x]: ", "[x]", "<", "javascript:f()", "JaVa&#x53;cript:f()", "data:text/html,x"],
  ...["file:///x", "//host.test", "https://host.test/", ' "title" onclick="f()"'],
];

test("no text makes an element that runs or loads anything", () => {
  const harmless =
    /^(div|p|a|ul|ol|li|blockquote|br|hr|strong|em|del|code|pre|figure|figcaption|span|button|input|table|thead|tbody|tr|th|td)$/;
  fc.assert(
    fc.property(textsOf(...structure, ...hostile), (text) => {
      const { container, unmount } = render(<Markdown text={text} />);
      for (const element of container.querySelectorAll(":not(.lucide, .lucide *)")) {
        expect(element.localName).toMatch(harmless);
        expect(element.getAttributeNames().filter((name) => /^(on|src|href|style|action)/.test(name))).toEqual([]);
        if (element.localName === "a") expect(element.getAttribute("title")).toMatch(/^https?:\/\//);
      }
      unmount();
    }),
    { numRuns: 300 },
  );
});

test("HTML shows as it was written", () => {
  expect(draw("<script>f()</script>").textContent).toBe("<script>f()</script>");
  expect(draw("a <b>b</b> &amp; `&amp;` c?x=1&copy=2").textContent).toBe("a <b>b</b> & &amp; c?x=1&copy=2");
});

test("only a web link opens, and in the system browser", () => {
  const OpenLink = vi.fn(() => Promise.resolve());
  fakeBackend({ Window: { OpenLink } });
  draw("[good](https://host.test/a) [bad](javascript:f())");
  fireEvent.click(screen.getByRole("link"));
  expect(OpenLink.mock.calls).toEqual([["https://host.test/a"]]);
});

test("a link to /s/ID opens that session", () => {
  draw("[there](/s/12)");
  fireEvent.click(screen.getByRole("link"));
  expect(useNavigation.getState().session).toBe(12);
});

test("tables, task lists and struck text are drawn", () => {
  const page = draw("| a |\n|--:|\n| ~~b~~ |\n\n- [x] done");
  expect(page.querySelector("td[data-align=right] del")?.textContent).toBe("b");
  expect(page.querySelector("li input:checked:disabled")).not.toBeNull();
});

test.each([
  ["blockquote", `${"> ".repeat(1000)}deep`],
  ["ul", `${"- ".repeat(1000)}deep\n\n- loose`],
  ["ol", `${"1. ".repeat(1000)}deep`],
  ["strong", `${"**".repeat(500)}deep${"**".repeat(500)}`],
])("%s nested without end stops at a limit, and is still readable", (element, text) => {
  const page = draw(`${text}\n\nAfter \`it\``);
  expect(page.textContent).toContain("deep");
  expect(page.querySelectorAll(element)).toHaveLength(32);
  expect(page.querySelector("code")?.textContent).toBe("it");
});

test("a link may be defined far below its use", () => {
  const page = draw(`[far][1]\n\n${"Words between.\n\n".repeat(400)}[1]: https://host.test/`);
  expect(page.querySelector("a")?.title).toBe("https://host.test/");
});

test("a burst is drawn a piece a frame, and ends as the stored answer looks", () => {
  vi.useFakeTimers();
  const text = `[far][1]\n\n${"1. A **long** list\n".repeat(600)}\n[1]: https://host.test/`;
  const { container, rerender } = render(<Markdown text={text} streaming />);
  rerender(<Markdown text={text} />);
  expect(container.querySelectorAll("li").length).toBeLessThan(200);
  while (vi.getTimerCount() > 0) act(() => void vi.advanceTimersToNextFrame());
  vi.useRealTimers();
  expect(container.querySelectorAll("ol > li").length).toBe(600);
  expect(container.isEqualNode(draw(text))).toBe(true);
});

test("long code loses no character, and a comment is never cut in two", async () => {
  const code = `/*\n${"if return\n".repeat(30)}*/\nvar a = 1\n\n`.repeat(90).trim();
  const page = draw(`\`\`\`go\n${code}\n\`\`\``);
  await waitFor(() => expect(page.querySelectorAll(".hljs-comment").length).toBeGreaterThan(50));
  expect(page.querySelector("pre")?.textContent).toBe(code);
  expect(new Set([...page.querySelectorAll(".hljs-keyword")].map((word) => word.textContent))).toEqual(
    new Set(["var"]),
  );
});

test("a long stored text is drawn in parts out of sight, and then shown whole", () => {
  vi.useFakeTimers();
  const text = `[far][1]\n\n${"1. A **long** list\n".repeat(900)}\n[1]: https://host.test/`;
  const { container } = render(
    <ScrollerContext value={{ element: { current: null }, heights: new Map([[text, 1234]]) }}>
      <Markdown text={text} />
    </ScrollerContext>,
  );
  expect(container.querySelectorAll("[aria-busy=true] li").length).toBeGreaterThan(0);
  expect(container.querySelectorAll("li").length).toBeLessThan(300);
  expect(container.querySelector<HTMLElement>(".markdown-room")?.style.height).toBe("1234px");
  while (vi.getTimerCount() > 0) act(() => void vi.advanceTimersToNextFrame());
  vi.useRealTimers();
  expect(container.isEqualNode(draw(text))).toBe(true);
});

test("a long answer that has streamed stays in sight when it is stored", () => {
  const [text, scroller] = ["Many words.\n\n".repeat(1000), { element: { current: null }, heights: new Map() }];
  const answer = (streaming: boolean) => (
    <ScrollerContext value={scroller}>
      <Markdown text={text} streaming={streaming} />
    </ScrollerContext>
  );
  const { container, rerender } = render(answer(true));
  const first = container.querySelector("p");
  rerender(answer(false));
  expect(container.querySelector("[aria-busy=true], .markdown-room")).toBeNull();
  expect(first?.isConnected).toBe(true);
});

test("code in a list keeps its tabs and its spaces", () => {
  const line = fc.tuple(textsOf("\t", " "), fc.constantFrom("make", "a\tb", "- c")).map((parts) => parts.join(""));
  const code = fc.array(line, { minLength: 1, maxLength: 4 }).map((lines) => lines.join("\n"));
  const places = fc.constantFrom(
    ["- Run:\n", "  "],
    ["1. Run:\n\n", "   "],
    ["10. Run:\n", "    "],
    ["1.\tRun:\n", "\t"],
    ["- One\n  - Two\n", "    "],
    ["- One\n\t- Two\n", "\t  "],
    ["> - Quoted\n", ">   "],
    ["- > Quoted\n", "  > "],
    [`- ${"Long.\n\n  ".repeat(900)}Run:\n`, "  "],
  );
  fc.assert(
    fc.property(places, code, code, ([item, indent], one, other) => {
      const fenced = `\`\`\`\n${one}\n\`\`\`\nThen:\n~~~\n${other}\n~~~`.replace(/^/gm, indent);
      const { container, unmount } = render(<Markdown text={item + fenced} />);
      expect([...container.querySelectorAll("li pre")].map((block) => block.textContent)).toEqual([one, other]);
      unmount();
    }),
  );
  expect(draw("- ```\n  \ta\n  ```").querySelector("pre")?.textContent).toBe("\ta");
  expect(draw("- Run:\n\n\t\t\ta").querySelector("pre")?.textContent).toBe("  \ta");
});

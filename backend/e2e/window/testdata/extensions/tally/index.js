export default (pocket) => {
  const { html, useEffect, useState, Icon, Loader, Markdown, Switch } = pocket;
  window.talliesRunning = (window.talliesRunning ?? 0) + 1;
  pocket.onDispose(() => window.talliesRunning--);
  pocket.style("look.css");
  const tell = (...notices) => pocket.api("tell", { notices });

  function Page() {
    const [count, setCount] = useState(null);
    const [loud, setLoud] = useState(true);
    useEffect(() => {
      pocket.api("count").then((answer) => setCount(answer.count));
      return pocket.on("count", setCount);
    }, []);
    if (count === null) return html`<${Loader} />`;
    const here = pocket.conversationId();
    return html`<div class="tally">
      <${Markdown} text=${`**${count} so far**`} />
      <p class="muted small"><${Icon} name="pulse" size=${14} /> Counted for <span class="mono">${pocket.me().role}</span></p>
      <div class="setting">Loud <${Switch} on=${loud} label="Loud" onChange=${() => setLoud(!loud)} /></div>
      <div>
        <button class="button primary" onClick=${() => pocket.api("count", {})}>Count</button>${" "}
        <button class="button" onClick=${() => tell([`For session ${here}`, here])}>Tell this session</button>${" "}
        <button class="button" onClick=${() => tell(["Only in the first", 1], ["For everyone"])}>Tell the first session</button>
      </div>
    </div>`;
  }

  function Broken() {
    throw new Error("Out of ink");
  }

  pocket.page({ id: "tally", title: "Tally", component: Page });
  pocket.sheet({ id: "broken", title: "Broken", component: Broken });
  const button = pocket.rail({ id: "tally", title: "Tally", iconPath: "M6 4v16M12 4v16M18 4v16M3 16l18-8", page: "tally" });
  pocket.on("count", (badge) => button.update({ badge }));
  pocket.menu({ id: "broken", label: "A sheet that throws", sheet: "broken" });
  pocket.launcher({ id: "tally", label: "Open the tally", keywords: ["reckon"], page: "tally" });
  pocket.panel({ id: "side", title: "Tally notes", component: () => html`<a href="/s/1">The first session</a>` });
  const status = pocket.status({ id: "where", text: "", panel: "side" });
  pocket.onConversation((id) => status.update({ text: id ? `Counting in ${id}` : "Counting nowhere" }));
  pocket.replyAction({ id: "quote", label: "Quote", run: ({ text }) => pocket.insertText(`> ${text}`) });
  pocket.composerButton({ id: "step", title: "Insert the step", run: async () => pocket.insertText(`by ${(await pocket.settings()).values.step}`, { inline: true }) });
  pocket.toolCall({ tool: "tally_add", label: () => "Count one", subject: (args) => args.what });
};

// host.browser. Each step is a call of the app's browser tool, so its sites, its questions and its Take over hold.
async function openPage(session, open) {
  const step = async (action, more, shown) => {
    const { content, isError } = await start("callTool", {
      session,
      name: "browser",
      arguments: { action, ...more },
      shown: { action, ...(shown ?? more) },
    });
    // The words before the page's own text.
    const said = textOf(content).replace(/\n<page>[^]*/, "");
    if (isError) throw new Error(/not on the page any more/.test(said) ? `${said} So take a new snapshot.` : said);
    await look();
    return said;
  };
  let seen;
  const look = async (whole) => {
    seen = await start("lookAtPage", { session, fresh: whole });
    if (!seen) throw new Error("The page has closed.");
    return seen;
  };
  seen = await start("lookAtPage", { session });
  if (!seen && !open) return undefined;
  if (!seen) await step("snapshot");

  async function find({ ref, label, ...rest } = {}) {
    if (ref === undefined && label === undefined) unsupported(`a page's target by ${Object.keys(rest).join(" and ")}`);
    const { controls } = await look(true);
    const found = controls.find((each) =>
      ref ? each.ref === ref.replace(/[[\]]/g, "") : each.name.toLowerCase() === label.trim().toLowerCase(),
    );
    if (!found) throw new Error(`${ref ?? label} is not on the page: take a new snapshot.`);
    return found;
  }
  const refOf = async (target) => target?.ref ?? (await find(target)).ref;

  return watched("page", {
    get url() {
      return seen?.url;
    },
    get title() {
      return seen?.title;
    },
    async snapshot() {
      const { text, controls, truncated, scroll } = await look(true);
      return { text, controls, truncated, scroll };
    },
    async inspect(target) {
      const { name, kind, editable } = await find(target);
      return { label: name, kind, editable, password: kind === "password" };
    },
    navigate: async (url) => void (await step("navigate", { url })),
    async click(target) {
      const { ref, name } = await find(target);
      const before = seen.url;
      await step("click", { ref });
      return { label: name, navigated: seen.url !== before };
    },
    type: async (target, text, options) => step("type", { ref: await refOf(target), text, submit: options?.submit }),
    async fill(target, text) {
      const ref = await refOf(target);
      await step("type", { ref, text }, { ref });
      return "Filled in.";
    },
    select: async (target, text) => step("select", { ref: await refOf(target), text }),
    press: async (key) => void (await step("press", { key })),
    scroll: async (target, by) =>
      step("scroll", target ? { ref: await refOf(target) } : { text: by < 0 ? "up" : "down" }),
    async waitFor({ text, selector }) {
      if (selector) unsupported("a page's target by selector");
      return step("wait", { text }).then(
        () => true,
        () => false,
      );
    },
  });
}

const tools = new Map();
const sections = [];
const hooks = {
  beforeTool: [],
  afterTool: [],
  beforeRequest: [],
  beforeProviderRequest: [],
  afterResponse: [],
  onYield: [],
};
const wraps = [];

function addExtension(extension) {
  const name = needText(extension?.name, "An extension's name");
  for (const [part, value] of Object.entries(extension))
    if (Array.isArray(value) && value.length > 0 && !["tools", "sections", "hooks", "tasks", "wraps"].includes(part))
      lacks(`an extension's ${part}`);
  for (const wrap of extension.wraps ?? []) {
    needFunction(wrap?.wrapper, `Each of the wraps of ${name} must come from wrapTool: its wrapper`);
    wraps.push(wrap);
  }
  for (const task of extension.tasks ?? []) {
    need(task?.definition?.phases, `Each of the tasks of ${name} must come from defineTask.`);
    taskKinds.set(task.definition.name, task.definition);
  }
  for (const tool of extension.tools ?? []) {
    needFunction(tool?.execute, `execute of the tool ${tool?.name}`);
    need(!tools.has(needText(tool.name, "A tool's name")), `The tool ${tool.name} is defined twice.`);
    tools.set(tool.name, tool);
  }
  for (const section of extension.sections ?? []) {
    need(
      /^[A-Za-z][\w.:-]*$/.test(needText(section?.key, "A section's key")),
      `${section.key} cannot be a section's tag. Use letters, digits and _.`,
    );
    needFunction(section.render, `render of the section ${section.key}`);
    sections.push(section);
  }
  for (const { handlers } of extension.hooks ?? []) {
    for (const [point, handler] of Object.entries(handlers).filter(([, each]) => each !== undefined)) {
      need(Object.hasOwn(hooks, point), `Sidepocket has no hook ${point}. It has ${Object.keys(hooks).join(", ")}.`);
      hooks[point].push(needFunction(handler, `The hook ${point}`).bind(handlers));
    }
  }
  return name;
}

async function install(exports) {
  need(
    !(exports.pocketApi > apiVersion),
    `The module needs version ${exports.pocketApi} of the extension API, and this is version ${apiVersion}.`,
  );
  const made = await needFunction(exports.default, "A module's default export")(host, web);
  loading = false;
  const extensions = [made ?? []].flat().map(addExtension);
  const { routes, commands, client } = added;
  const listening = Object.keys(listeners).flatMap((topic) => (topic === "dispose" ? [] : listenersOf(topic)));
  const parts = [
    routes,
    commands,
    client || [],
    [...tools.keys()],
    sections,
    wraps,
    listening,
    ...Object.values(hooks),
  ].flat();
  if (lacked.size > 0 && parts.length + lastHidden === 0 && !native.shim("globals").waiting())
    throw new Error(`It needs ${[...lacked].join(", ")}, which Sidepocket does not have, and does nothing without.`);
  return {
    ...added,
    extensions,
    wraps: [...new Set(wraps.map(({ tool }) => tool))],
    tasks: [...taskKinds.keys()],
    tools: [...tools.values()].map((tool) => ({
      name: tool.name,
      description: String(tool.description ?? ""),
      parameters: tool.parameters ?? { type: "object", properties: {} },
      replay: tool.replay === "safe",
      readOnly: tool.annotations?.readOnlyHint === true,
    })),
    sections: sections.map(({ key, tag }) => ({ key, tag: tag !== false })),
    hooks: Object.keys(hooks).filter((point) => hooks[point].length > 0),
  };
}

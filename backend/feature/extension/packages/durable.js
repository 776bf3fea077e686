// Definitions are plain data. The prelude checks them when it installs a module.
export const ToolTask = { name: "tool" };
export const GenerationTask = { name: "generation" };

export const defineExtension = (extension) => extension;
export const defineTool = (tool) => tool;
export const section = (key, render, options) => ({ key, render, tag: options?.tag });
export const hook = (task, handlers) => ({ task, handlers });

export function defineDoc(definition) {
  const { kind, version, scope, initial } = definition;
  if (typeof kind !== "string" || kind === "" || !Number.isInteger(version) || typeof initial !== "function") {
    throw new TypeError("defineDoc needs a kind, a whole version number and an initial function.");
  }
  if (scope !== "conversation" && scope !== "session") {
    throw new TypeError(`The scope of the document ${kind} must be "conversation" or "session".`);
  }
  return { definition };
}

export const defineDocFamily = (definition) => defineDoc({ ...definition, family: true });

// A session's folder, model and thinking level, to be read.
export const AgentDoc = { isAgent: true };

export function defineTask(definition) {
  const { name, version, initial, phases } = definition;
  if (typeof name !== "string" || !Number.isInteger(version) || typeof initial !== "function" || !phases) {
    throw new TypeError("defineTask needs a name, a whole version number, an initial function and phases.");
  }
  return { definition };
}

export function wrapTool(tool, wrapper) {
  if (typeof tool?.name !== "string" || typeof wrapper !== "function") {
    throw new TypeError("wrapTool needs a tool, and a function that gives the one to take its place.");
  }
  return { tool: tool.name, wrapper };
}

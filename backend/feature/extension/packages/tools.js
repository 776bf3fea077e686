// The app's own tools, by name, for wrapTool. A module cannot set one up in its own way.
const named = (name) => (options) => {
  if (options && Object.keys(options).length > 0) throw new Error(`Sidepocket's ${name} tool takes no options. Use wrapTool.`);
  return { name, execute: (values, api) => api.executeTool(name, values) };
};

export const createBashTool = named("bash");
export const createReadTool = named("read");
export const createWriteTool = named("write");
export const createEditTool = named("edit");

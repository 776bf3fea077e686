interface Described {
  title: string;
  purpose: string;
}

/** The files that most people want, in the order in which they are listed. */
export const everyday: Record<string, Described | undefined> = {
  "SOUL.md": { title: "Personality", purpose: "The Assistant’s character." },
  "USER.md": { title: "About you", purpose: "Who you are." },
  "MEMORY.md": { title: "Memory", purpose: "Facts to keep for good." },
  "AGENTS.md": { title: "House rules", purpose: "Standing rules for every task." },
  "IDENTITY.md": { title: "Name and manner", purpose: "The Assistant’s name and manner." },
  "TOOLS.md": { title: "Your apps", purpose: "Notes on your apps and tools." },
  "HEARTBEAT.md": { title: "Regular checklist", purpose: "A checklist that can run on an interval." },
};

export const advanced: typeof everyday = {
  "TASK_PROGRESS_REPORTER.md": { title: "Progress messages", purpose: "How progress is told." },
  "TASK_OUTCOME_REPORTER.md": { title: "Result messages", purpose: "How results are told." },
  "BARE_SESSION_RESET_PROMPT.md": { title: "Greeting", purpose: "The greeting after /reset. Not in the prompt." },
  "BOOTSTRAP.md": { title: "First chat", purpose: "How the first chat goes. It is put away after that." },
  "PROFILE_ONBOARDING.json": {
    title: "First questions",
    purpose: "The first chat’s questions when a model cannot ask them. Not in the prompt.",
  },
  ".openpocket/bootstrap-context-hook.md": {
    title: "Opening text",
    purpose: "Optional. A task reads it before every other file.",
  },
};

export function describeFile(name: string): Described {
  return everyday[name] ?? advanced[name] ?? { title: name, purpose: "" };
}

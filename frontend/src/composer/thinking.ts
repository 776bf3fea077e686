/** Lowest first. */
export const thinkingOptions = [
  { value: "off", label: "Off" },
  { value: "minimal", label: "Minimal" },
  { value: "low", label: "Low" },
  { value: "medium", label: "Medium" },
  { value: "high", label: "High" },
  { value: "xhigh", label: "Extra high" },
  { value: "max", label: "Max" },
];

/** The level that a model really gets: the highest that it has up to the wanted one, else its lowest. */
export function levelInUse(wanted: string, levels: string[]): string {
  const rank = (level: string) => thinkingOptions.findIndex(({ value }) => value === level);
  return levels.findLast((level) => rank(level) <= rank(wanted)) ?? levels[0] ?? "off";
}

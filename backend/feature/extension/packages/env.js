// For the results of api.env.
export const ok = (value) => ({ ok: true, value });
export const err = (error) => ({ ok: false, error });
export const getOrUndefined = (result) => (result.ok ? result.value : undefined);

export function getOrThrow(result) {
  if (!result.ok) throw result.error;
  return result.value;
}

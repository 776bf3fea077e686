export function GoalBar({ session }: { session: number }) {
  return session ? null : null;
}

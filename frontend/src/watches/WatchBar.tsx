export function WatchBar({ session }: { session: number }) {
  return session ? null : null;
}

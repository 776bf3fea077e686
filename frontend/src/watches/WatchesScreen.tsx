export function WatchesScreen() {
  return null;
}

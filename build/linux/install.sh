#!/usr/bin/env bash
# Installs Sidepocket for one user: the program, its launcher and its icon. `install.sh remove` takes them away again.
# PREFIX (default ~/.local) says where, and DESTDIR stages it for a package. The data folder is never touched.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
prefix=${PREFIX:-$HOME/.local}
case "$prefix" in
  "~"/*) prefix=$HOME/${prefix#"~/"} ;;
  /*) ;;
  *) prefix=$PWD/$prefix ;;
esac
root=${DESTDIR:-}$prefix
program=$root/bin/sidepocket
launcher=$root/share/applications/sidepocket.desktop
icon=$root/share/icons/hicolor/scalable/apps/sidepocket.svg

case "${1:-}" in
  "") ;;
  remove)
    # A login entry for this program would otherwise fail at every login.
    autostart=${XDG_CONFIG_HOME:-$HOME/.config}/autostart/sidepocket.desktop
    if grep -qsF "\"$program\"" "$autostart"; then rm "$autostart"; fi
    rm -f "$program" "$launcher" "$icon"
    echo "Removed Sidepocket from $prefix. Your data folder is as it was."
    exit ;;
  *) echo "Usage: $0 [remove]" >&2; exit 2 ;;
esac

# A launcher may not have the prefix on its PATH, so it names the program in full, quoted as the Desktop Entry Specification says.
quoted=$(printf %s "$prefix/bin/sidepocket" | sed -e 's/\\/\\\\\\\\/g' -e 's/["`$]/\\\\&/g' -e 's/%/%%/g')
install -Dm755 "${PROGRAM:-$here/sidepocket}" "$program"
install -Dm644 "${ICON:-$here/sidepocket.svg}" "$icon"
{ grep -v '^Exec=' "$here/sidepocket.desktop"; printf 'Exec="%s"\n' "$quoted"; } | install -Dm644 /dev/stdin "$launcher"
[ -z "${DESTDIR:-}" ] || exit 0

echo "Installed Sidepocket in $prefix. Open it from your launcher."
if ldd "$program" 2>/dev/null | grep -q 'not found'; then
  echo "It needs GTK 3 and WebKitGTK 4.1. On Debian and Ubuntu: sudo apt-get install libwebkit2gtk-4.1-0" >&2
fi
case ":$PATH:" in
  *":$prefix/bin:"*) ;;
  *) echo "For the command line, add $prefix/bin to your PATH." ;;
esac

#!/usr/bin/env bash
# Installs the .deb, has the user "nobody" open it from its launcher and work in it, and removes it again. It needs root.
# shellcheck source=build/package/common.sh
. build/package/common.sh

if dpkg -s sidepocket >/dev/null 2>&1; then
  echo "Sidepocket is installed here, and this test would remove it. Run it on another machine." >&2
  exit 1
fi
go test -tags "$TAGS,installed" -c -o "$stage/test" ./backend/e2e/installed
chmod 755 "$stage"
trap 'rm -rf "$stage"; dpkg --remove sidepocket' EXIT
dpkg --install "$dist/sidepocket_${version}_$(dpkg --print-architecture).deb"
cd "$stage"
setpriv --reuid nobody --regid nogroup --clear-groups env SIDEPOCKET_PREFIX=/usr ./test -test.v -test.run TestItOpensFromItsLauncherAndWorks

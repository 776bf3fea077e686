#!/usr/bin/env bash
# Makes Sidepocket.app around build/bin/sidepocket, and a disk image of it. Notifications work only from a bundle.
# With "install" it puts the bundle in ~/Applications instead, and with "remove" takes it away again.
installed=$HOME/Applications/Sidepocket.app
if [ "${1:-}" = remove ]; then
  # A login entry for this bundle would otherwise fail at every login.
  agent=$HOME/Library/LaunchAgents/app.sidepocket.login.plist
  if grep -qsF "<string>$installed/" "$agent"; then rm "$agent"; fi
  rm -rf "$installed"
  exit
fi

# shellcheck source=build/package/common.sh
. build/package/common.sh

app=$stage/image/Sidepocket.app
mkdir -p "$app/Contents/MacOS" "$app/Contents/Resources" "$stage/sidepocket.iconset"
cp build/bin/sidepocket "$app/Contents/MacOS/"
versioned build/darwin/Info.plist >"$app/Contents/Info.plist"
licences >"$app/Contents/Resources/LICENSES.txt"
for size in 16 32 128 256 512; do
  sips -z "$size" "$size" build/appicon.png --out "$stage/sidepocket.iconset/icon_${size}x$size.png" >/dev/null
done
iconutil -c icns -o "$app/Contents/Resources/sidepocket.icns" "$stage/sidepocket.iconset"
codesign --force --sign "${SIGNING_IDENTITY:--}" "$app"

if [ "${1:-}" = install ]; then
  mkdir -p "$HOME/Applications"
  rm -rf "$installed"
  ditto "$app" "$installed"
  echo "Installed Sidepocket in ~/Applications."
  exit
fi
ln -s /Applications "$stage/image/Applications"
hdiutil create -quiet -ov -volname Sidepocket -srcfolder "$stage/image" "$dist/sidepocket-$version-macos-$(go env GOARCH).dmg"

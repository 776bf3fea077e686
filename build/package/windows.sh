#!/usr/bin/env bash
# Cross-compiles for Windows with MinGW-w64, and makes a zip and an installer.
# shellcheck source=build/package/common.sh
. build/package/common.sh

export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc
# The linker takes the icon and the manifest from a .syso beside main.go. Wails looks for the icon under the id 3.
resources=resources_windows_amd64.syso
trap 'rm -rf "$stage" "$resources"' EXIT
versioned build/windows/sidepocket.rc | sed "s/@NUMBERS@/${version//./,},0/" >"$stage/sidepocket.rc"
x86_64-w64-mingw32-windres --include-dir build/windows -O coff -o "$resources" "$stage/sidepocket.rc"

# A Windows program has a console or a window, never either. A terminal prefers NAME.com to NAME.exe, so `sidepocket` there is the command line.
files=$stage/Sidepocket
go build -tags "$TAGS" -ldflags '-s -w -H windowsgui' -o "$files/sidepocket.exe" .
go build -tags "$TAGS" -ldflags '-s -w' -o "$files/sidepocket.com" .
licences >"$files/LICENSES.txt"

name=sidepocket-$version-windows-amd64
rm -f "$dist/$name.zip"
(cd "$stage" && zip -qr "$dist/$name.zip" Sidepocket)
makensis -V2 -WX -DVERSION="$version" -DFILES="$files" -DOUTPUT="$dist/$name-setup.exe" build/windows/installer.nsi

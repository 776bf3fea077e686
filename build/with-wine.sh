#!/usr/bin/env bash
# Runs a command for which `wine` has a scratch C: drive, in build/cache/wine, and then ends what still runs there.
set -euo pipefail

home=$PWD/build/cache/wine
# The overrides keep Wine from fetching Mono and Gecko, and from adding to the launcher.
export WINEPREFIX=$home/prefix WINEDEBUG=${WINEDEBUG:--all} WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LANG=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
# Started by a test, Wine's services would hold its output open. And Wine links Documents and Desktop to those in HOME.
wineserver --wait
HOME=$home wineserver --persistent
HOME=$home wine wineboot >/dev/null 2>&1
wine winecfg -v win10

library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -Wl,--image-base,0x190000000,--disable-dynamicbase -o "$library" build/windows/wine.c
"$@"

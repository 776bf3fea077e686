#!/usr/bin/env bash
# Installs the system packages that are missing on Debian and Ubuntu, and elsewhere says what to install.
# With the argument "test" it adds what the tests drive, with "windows" what cross-compiles for Windows, and with "wine" also what runs that.
set -euo pipefail

missing=() chrome='' profile=''
# need PACKAGE CHECK... notes PACKAGE when the check fails.
need() { "${@:2}" >/dev/null 2>&1 || missing+=("$1"); }
program() { need "$1" command -v "$2"; }
on_ubuntu() { grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }
fail() { printf '%s\n' "$@" >&2; exit 1; }

go list -m >/dev/null 2>&1 ||
  fail "Sidepocket needs Go $(sed -n 's/^go //p' go.mod) or newer. Install it from https://go.dev/dl/ and run this again."
{ command -v npm && node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2019 ? 0 : 1)'; } >/dev/null 2>&1 ||
  fail "Sidepocket needs Node.js 20.19 or newer, with npm, to build. Install it from https://nodejs.org/ and run this again."

case "$(uname -s)" in
  Linux) ;;
  Darwin)
    xcode-select -p >/dev/null 2>&1 || fail "Install Apple's command line tools with: xcode-select --install"
    command -v adb >/dev/null || echo "For phone tasks, install adb with: brew install android-platform-tools"
    exit 0 ;;
  *)
    command -v gcc >/dev/null || fail "Install gcc (MinGW-w64, for example from https://www.msys2.org/) and run this again."
    exit 0 ;;
esac

program build-essential cc
program pkg-config pkg-config
need libgtk-3-dev pkg-config --exists gtk+-3.0
need libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1
program bubblewrap bwrap
program util-linux nsenter
if [ "${1:-}" = test ]; then
  program curl curl
  program perl perl
  program adb adb
  program mksh mksh
  program git git
  program procps ps
  program xvfb Xvfb
  program openbox openbox
  program xdotool xdotool
  program x11-utils xprop
  program imagemagick import
  program dbus dbus-daemon
  program libglib2.0-bin gdbus
  program gnome-keyring gnome-keyring-daemon
  program dunst dunst
  program gnupg gpg-agent
  if ! on_ubuntu; then
    program chromium chromium
  elif ! command -v google-chrome >/dev/null; then
    # Ubuntu's Chromium is a snap, which cannot see the tests' folders.
    chrome=$(mktemp -d)/google-chrome.deb
    trap 'rm -r "${chrome%/*}"' EXIT
    missing+=("$chrome")
  fi
  # Ubuntu gives user namespaces only to programs with an AppArmor profile.
  if [ "$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ] && ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
    profile=bwrap-userns-restrict
    missing+=(apparmor-profiles)
  fi
elif [ "${1:-}" = windows ] || [ "${1:-}" = wine ]; then
  program gcc-mingw-w64-x86-64-win32 x86_64-w64-mingw32-gcc
  program nsis makensis
  program zip zip
  if [ "$1" = wine ]; then
    program wine wine
    need wine64 wine --version
    program adb adb
    program mksh mksh
    program git git
  fi
elif command -v apt-get >/dev/null; then
  # The app opens without these, so elsewhere they are left to `sidepocket doctor`.
  program adb adb
  program xdg-utils xdg-open
fi
[ ${#missing[@]} -gt 0 ] || exit 0

command -v apt-get >/dev/null || [ "${1:-}" != windows ] ||
  fail "Packaging for Windows needs what Debian calls: ${missing[*]}" "Install those, or run make package-linux alone."
command -v apt-get >/dev/null || fail "Some system packages are missing. Their Debian names are: ${missing[*]}" \
  "To build on Fedora:  sudo dnf install gcc pkgconf gtk3-devel webkit2gtk4.1-devel bubblewrap android-tools" \
  "To build on Arch:    sudo pacman -S base-devel gtk3 webkit2gtk-4.1 bubblewrap android-tools"

as_root=(env)
if [ "$(id -u)" != 0 ]; then
  command -v sudo >/dev/null || fail "Ask an administrator to run: apt-get install ${missing[*]}"
  as_root=(sudo env)
fi
echo "Installing ${missing[*]}"
# One unreachable third-party source fails the update, though the packages may still install.
"${as_root[@]}" apt-get update -qq || true
if [ -n "$chrome" ]; then
  /usr/lib/apt/apt-helper download-file "https://dl.google.com/linux/direct/google-chrome-stable_current_$(dpkg --print-architecture).deb" "$chrome"
fi
"${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
if [ -n "$profile" ]; then
  echo "Turning on Ubuntu's AppArmor profile for bubblewrap, as /etc/apparmor.d/$profile"
  "${as_root[@]}" install -m 644 "/usr/share/apparmor/extra-profiles/$profile" /etc/apparmor.d/
  "${as_root[@]}" apparmor_parser -r "/etc/apparmor.d/$profile"
fi

#!/usr/bin/env bash
# Runs the packages' own tests for the system that Go builds for, with its arguments as flags of go test.
# It leaves out the packages whose tests drive a Linux desktop or the test phone.
set -euo pipefail

# The app resolves paths, and tests compare them with their own: macOS's temporary folder lies behind a link, and Windows' may have a short name.
case "$(uname -s)" in
  Darwin) TMPDIR=$(cd "${TMPDIR:-/tmp}" && pwd -P) && export TMPDIR ;;
  MINGW*) TMP=$(cygpath --windows --long-name /tmp) && export TMP ;;
esac

mapped='{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.TestImports}} {{.XTestImports}}{{end}}'
packages=$(go list -tags "$TAGS" -f "$mapped" ./backend/... | grep -vE '/e2e/|testkit/(rig|window|testphone|testsite)' | cut -d' ' -f1)
# shellcheck disable=SC2086 # One word each.
go test -tags "$TAGS" -vet=off -ldflags '-s -w' -count=1 -timeout 20m "$@" $packages

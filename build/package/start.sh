#!/usr/bin/env bash
# start.sh WINDOW COMMAND opens an installed program on a scratch data folder, and checks that it stays and answers the command line.
set -euo pipefail

data=$(mktemp -d)
"$1" --data "$data" &
window=$!
trap 'cat "$data"/logs/*; kill "$window"' EXIT
# By then the window shows, even if its page does not load.
sleep 30
ls "$data"/sidepocket.db
"$2" --data "$data" sessions --json
kill -0 "$window"
# Only a command that found no window makes this log, for the process that it starts instead.
[ ! -e "$data/logs/sidepocket.stderr" ]
case "$(uname -s)" in
  MINGW*) powershell -Command 'if ((Get-Process sidepocket).MainWindowTitle -notcontains "Sidepocket") { exit 1 }' ;;
esac

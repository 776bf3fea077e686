#!/usr/bin/env bash
# Runs each fuzz target in turn for FUZZTIME. Go saves what it finds under testdata/fuzz, where `make test` replays it.
set -euo pipefail

failed=0
while IFS=: read -r file target; do
  echo "== $target in $(dirname "$file")"
  go test -tags "$TAGS" -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-3m}" -fuzzminimizetime 2s "./$(dirname "$file")" | tail -n 12 || failed=1
done < <(grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' backend | sed 's/func //')
exit "$failed"

#!/usr/bin/env bash
# Runs each fuzz target in turn for FUZZTIME, or those whose "FILE:NAME" matches FUZZ.
# Go saves what it finds under testdata/fuzz, where `make test` replays it.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
corpus=$PWD/build/cache/fuzz
failed=0 built=

while IFS=: read -r file target; do
  dir=$(dirname "$file")
  if [ "$dir" != "$built" ]; then
    built=$dir
    rm -f "$work/test"
    # `go test -fuzz` would compile every library again with counters. Only the package itself gets them here.
    go test -c -tags "$TAGS" -vet=off -ldflags=-w -gcflags="./$dir=-d=libfuzzer" -o "$work/test" "./$dir" || true
  fi
  verdict=ok
  (cd "$dir" && "$work/test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzztime "${FUZZTIME:-1m}" \
    -test.fuzzminimizetime 50x -test.fuzzcachedir "$corpus/$dir") </dev/null >"$work/log" 2>&1 || verdict=FAILED
  inputs=$(sed -n 's/.* execs: \([0-9]*\) .*/\1/p' "$work/log" | tail -n 1)
  if [ "$verdict" = ok ] && grep -q 'not built with coverage' "$work/log"; then verdict=UNGUIDED; fi
  printf '%-8s %9d inputs  %s %s\n' "$verdict" "${inputs:-0}" "${dir#backend/}" "$target"
  if [ "$verdict" != ok ]; then
    failed=1
    sed -n '/^fuzz: elapsed/!s/^/    /p' "$work/log" | sed -n 1,30p
  fi
done < <(grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' backend | sed 's/func //' | grep -E "${FUZZ:-.}" | LC_ALL=C sort)
exit "$failed"

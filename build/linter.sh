#!/usr/bin/env bash
# Builds golangci-lint VERSION as the file OUTPUT, with only the linters that .golangci.yml turns on.
# The others are a third of its packages.
set -euo pipefail
cd "$(dirname "$0")/.."
version="$1" output="$PWD/$2"
# Its standard set, the type checker, and each word of our configuration.
wanted="errcheck govet ineffassign staticcheck unused golinters $(tr -cs 'a-z0-9' ' ' <.golangci.yml)"

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
module="github.com/golangci/golangci-lint/v2@$version"
go mod download "$module"
cp -R "$(go env GOMODCACHE)/$module"/{cmd,go.mod,go.sum,internal,jsonschema,pkg} .
chmod -R u+w .

# The list has a line that imports each linter, and a paragraph that adds it.
list=pkg/lint/lintersdb/builder_linter.go
WANTED=" $wanted " awk '
  function off(name) { return !index(ENVIRON["WANTED"], " " name " ") }
  /^\t".*\/golinters\// { name = $0; gsub(/.*\/|"/, "", name); if (off(name)) next }
  /linter\.NewConfig\(/ { split($0, words, /[(.]/); skipping = off(words[3]) }
  /^$/ { skipping = 0 }
  /placeholderReplacer :=/ { $0 = $0 "; _ = placeholderReplacer" }
  !skipping
' "$list" >trimmed
mv trimmed "$list"

# Only the parts that do the work are optimised.
flags=('-gcflags=all=-dwarf=false -N -l')
for busy in runtime internal go sync reflect regexp sort slices strings bytes unicode strconv encoding/gob \
  honnef.co golang.org/x/tools github.com/golangci/golangci-lint/v2/pkg/goanalysis; do
  flags+=("-gcflags=$busy/...=-dwarf=false")
done
CGO_ENABLED=0 go build -buildvcs=false -ldflags "-s -w -X main.version=${version#v} -X main.date=unknown" "${flags[@]}" -o "$output" ./cmd/golangci-lint

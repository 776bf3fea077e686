# shellcheck shell=bash
# What the packaging scripts share. They run from the repository's top, and leave their files in build/dist, or in DIST.
set -euo pipefail
umask 022

version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' backend/backend.go)
dist=$PWD/${DIST:-build/dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"

# versioned FILE prints a template with the version in it.
versioned() { sed "s/@VERSION@/$version/g" "$1"; }

# licences prints our licence, then those of the Go modules and npm packages that are in the program, and of PDFium.
licences() {
  cat LICENSE
  {
    echo "Go $(go env GOROOT)"
    go list -deps -tags "$TAGS" -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' .
    (cd frontend && npm ls --omit=dev --all --parseable | sed -n 's|.*node_modules[/\\]\(.*\)|\1 &|p')
  } | sort -u | while read -r name folder; do
    find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do
      printf '\n\n==== %s ====\n\n' "$name"
      cat "$file"
    done
  done
  printf '\n\n==== PDFium ====\n\n'
  cat build/package/pdfium-licences.txt
}

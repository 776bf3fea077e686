#!/usr/bin/env bash
# Prints the path of an Ollama for the live tests, installing conda-forge's under build/cache when there is none.
set -euo pipefail

installed="$PWD/build/cache/ollama-env"
if [ -n "${SIDEPOCKET_OLLAMA:-}" ]; then
  echo "$SIDEPOCKET_OLLAMA"
elif ! command -v ollama; then
  if [ ! -x "$installed/bin/ollama" ]; then
    command -v micromamba >/dev/null || { echo "Install Ollama (https://ollama.com/download) or micromamba, and run this again." >&2; exit 1; }
    micromamba create -y -q -p "$installed" -c conda-forge 'ollama=0.24.0=cpu*' >&2
  fi
  echo "$installed/bin/ollama"
fi

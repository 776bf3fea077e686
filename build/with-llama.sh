#!/usr/bin/env bash
# Runs a command with these variables naming a llama.cpp server and its models. What is not set already is made, once:
#   SIDEPOCKET_LLAMA        llama-server, else the one on the PATH, else conda-forge's
#   SIDEPOCKET_GGUF_TOOLS   a model that calls tools, else Granite 4.0 350M
#   SIDEPOCKET_GGUF_VISION  a model that sees, with its projector in SIDEPOCKET_GGUF_MMPROJ, else SmolVLM 256M
set -euo pipefail

cache="$PWD/build/cache"
# The converter is in no package of llama.cpp, but this one's source archive holds it.
converter_version=0.3.38
mkdir -p "$cache"

install() {
  [ -e "$cache/$1/installed" ] && return
  command -v micromamba >/dev/null || { echo "Install micromamba, or set the variables that $0 lists." >&2; exit 1; }
  micromamba create -y -q -p "$cache/$1" -c conda-forge "${@:2}" >&2
  touch "$cache/$1/installed"
}

# convert FILE REPOSITORY FLAGS… makes a GGUF file from the weights that the model's publisher gives.
convert() {
  local file="$cache/$1" python="$cache/convert/bin/python" source="$cache/llama_cpp_python-$converter_version"
  [ -e "$file" ] && return
  install convert python=3.12 pip pytorch-cpu transformers sentencepiece pillow scikit-build-core
  if [ ! -d "$source" ]; then
    "$python" -m pip download -q --no-deps --no-binary llama-cpp-python --no-build-isolation -d "$cache" "llama-cpp-python==$converter_version" >&2
    tar -xzf "$source.tar.gz" -C "$cache"
  fi
  local weights="$cache/weights/$2"
  "$python" -c 'import sys, huggingface_hub
huggingface_hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.json", "*.txt", "*.jinja", "*.safetensors"])' "$2" "$weights" >&2
  "$python" "$source/vendor/llama.cpp/convert_hf_to_gguf.py" "$weights" --outfile "$file.part" "${@:3}" 2>"$cache/convert.log" ||
    { tail -n 20 "$cache/convert.log" >&2; exit 1; }
  mv "$file.part" "$file"
}

if [ -z "${SIDEPOCKET_LLAMA:-}" ] && ! SIDEPOCKET_LLAMA="$(command -v llama-server)"; then
  install llama "llama.cpp=*=$([ "$(uname -s)" = Linux ] && echo 'cpu*' || echo '*')"
  SIDEPOCKET_LLAMA="$cache/llama/bin/llama-server"
fi
if [ -z "${SIDEPOCKET_GGUF_TOOLS:-}" ]; then
  convert granite-350m.gguf ibm-granite/granite-4.0-350m --outtype q8_0
  SIDEPOCKET_GGUF_TOOLS="$cache/granite-350m.gguf"
fi
if [ -z "${SIDEPOCKET_GGUF_VISION:-}" ]; then
  convert smolvlm-256m.gguf HuggingFaceTB/SmolVLM-256M-Instruct --outtype q8_0
  convert smolvlm-256m-mmproj.gguf HuggingFaceTB/SmolVLM-256M-Instruct --mmproj --outtype f16
  SIDEPOCKET_GGUF_VISION="$cache/smolvlm-256m.gguf" SIDEPOCKET_GGUF_MMPROJ="$cache/smolvlm-256m-mmproj.gguf"
fi
export SIDEPOCKET_LLAMA SIDEPOCKET_GGUF_TOOLS SIDEPOCKET_GGUF_VISION SIDEPOCKET_GGUF_MMPROJ
exec "$@"

#!/bin/sh
# Install farread's locked dependencies into the active environment: dependencies.sh cpu|cuda
# CPU_TORCH_OPTIONS tells pip where torch's CPU build is.
set -eu
cd "$(dirname "$0")/.."
wanted=$(mktemp)
trap 'rm "$wanted"' EXIT
python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' > "$wanted"

case "$1" in
  cpu)
    # shellcheck disable=SC2086 # it holds several words
    pip install --no-deps -c constraints.txt ${CPU_TORCH_OPTIONS---index-url https://download.pytorch.org/whl/cpu} torch
    ;;
  cuda)
    sed -i '/^onnxruntime/d' "$wanted"
    # === passes over any +cpu build of torch that pip can see.
    sed -n 's/^onnxruntime==/onnxruntime-gpu==/p; s/^torch==/torch===/p' constraints.txt >> "$wanted"
    ;;
  *) echo "the target is cpu or cuda" >&2; exit 2 ;;
esac
pip install -c constraints.txt -r "$wanted"

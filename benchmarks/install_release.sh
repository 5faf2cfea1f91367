#!/usr/bin/env bash
# Installs the release that the benchmarks compare with, from git history: `install_release.sh PYTHON FOLDER`.
set -euo pipefail
commit=fc7264d19045c65ca07bd87078d7f229d8a0fefb
python=$1
folder=$(realpath -m "$2")
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  echo "error: the benchmark 'release' needs commit ${commit:0:7}, which is not in this copy's git history." >&2
  echo "Use a full clone (git fetch --unshallow), or name other groups in ARGS." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive --prefix=source/ "$commit" | tar -x -C "$work"
# With the same libraries on both sides, only our own code differs.
"$python" -m pip list --disable-pip-version-check --format=freeze --exclude-editable --exclude ambf-sim >"$work/versions.txt"
"$python" -m venv --clear "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --constraint "$work/versions.txt" \
  "$work/source" gymnasium psutil
touch "$folder/.ready"

#!/usr/bin/env bash
# Sets up this checkout in .venv, with the locked versions. Any arguments are then run in it:
#   ./setup.sh pacgrade check examples/solution.py
#   ./setup.sh pytest
# (The setup.sh that Gradescope runs is in grader/gradescope/scripts.)
set -euo pipefail
checkout="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
venv="$checkout/.venv"
python="${PYTHON:-python3}"

wanted="$(cat "$checkout/requirements-dev.txt" "$checkout/pyproject.toml" | cksum) $checkout"
if [ "$wanted" != "$(cat "$venv/installed" 2>/dev/null)" ]; then
    "$python" -c 'import sys; sys.version_info >= (3, 10) or sys.exit("pacgrade needs Python 3.10 or later.")'
    echo "Setting up $venv" >&2
    (
        umask 022 # Under root, student code runs as another user, who must be able to import NumPy.
        "$python" -m venv "$venv"
        "$venv/bin/python" -m pip install --quiet --constraint "$checkout/requirements-dev.txt" uv
        "$venv/bin/uv" pip install --quiet --compile-bytecode --python "$venv" \
            --requirement "$checkout/requirements-dev.txt" --editable "$checkout"
        # As any other install does: where Python writes no bytecode, each run would compile it.
        "$venv/bin/python" -m compileall -q "$checkout/grader" "$checkout/assignments"
    ) >&2
    echo "$wanted" >"$venv/installed"
fi

if [ $# -eq 0 ]; then
    echo "Ready. To use it: source $venv/bin/activate"
else
    PATH="$venv/bin:$PATH" exec "$@"
fi

#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
trap 'echo "pacgrade: setup failed at line $LINENO of setup.sh" >&2' ERR
umask 022 # Student code runs as another user, who must be able to import NumPy.

root="$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd)"
python="${PYTHON:-python3}"
if [ -z "${PYTHON:-}" ] && python3.10 -c '' 2>/dev/null; then
    python=python3.10
fi
"$python" -c 'import sys; sys.version_info >= (3, 10) or sys.exit(
    "pacgrade needs Python 3.10 or later. Choose the Ubuntu 22.04 base image.")'

if ! "$python" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
fi

# Gradescope's own harness runs on the system's python3, so everything goes into a venv.
"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --requirement "$root/source/requirements.txt"

cd "$root/source"
"$root/venv/bin/python" -E -m grader.gradescope.smoke "$root"

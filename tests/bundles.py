"""Runs a built autograder.zip the way that Gradescope does."""

import io
import json
import shutil
import sys
import zipfile

from support import run

# Runs a command as Gradescope's Docker is assumed to: with no Landlock, no namespaces and no
# right to look into another user's process.
AS_IN_DOCKER = (
    sys.executable,
    "-c",
    """
import ctypes, errno, os, sys, pyseccomp
ctypes.CDLL(None).prctl(24, 19, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_SYS_PTRACE
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in (444, 445, 446, "unshare", "setns", "mount"):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
""",
)


def unpack(bundle, root, venv=sys.prefix):
    """With `venv`, that environment stands in for the one that setup.sh would make."""
    zipfile.ZipFile(io.BytesIO(bundle)).extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    if venv:
        (root / "venv").symlink_to(venv)
    return root


def submit(root, files, metadata=None, *, prefix=(), env=None, **options):
    """`files` is the text of solution.py, or contents by name. Returns results.json."""
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
        (root / folder).mkdir()
    for name, content in ({"solution.py": files} if isinstance(files, str) else files).items():
        path = root / "submission" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    (root / "submission_metadata.json").unlink(missing_ok=True)
    (root / "submission_metadata.json").write_text(json.dumps(metadata or {}))
    if user := options.get("user"):
        run("chown", "-R", f"{user}:{user}", root, check=True)
    variables = {"AUTOGRADER_ROOT": str(root), "PACGRADE_SECRET": None, **(env or {})}
    done = run(*prefix, root / "run_autograder", cwd=root, env=variables, **options)
    sys.stderr.write(done.stderr)

    def refuse(constant):
        raise AssertionError(f"results.json holds {constant}")

    return json.loads((root / "results/results.json").read_bytes(), parse_constant=refuse)

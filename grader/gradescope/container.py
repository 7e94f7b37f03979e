"""The folders of a Gradescope container. Standard library only: the fallback relies on it."""

import json
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.course.locate import Course


@dataclass(frozen=True)
class Container:
    root: Path

    @property
    def source(self) -> Path:
        return self.root / "source"

    @property
    def course(self) -> Course:
        return Course(self.source)

    @property
    def submission(self) -> Path:
        return self.root / "submission"

    @property
    def metadata(self) -> Path:
        return self.root / "submission_metadata.json"

    @property
    def assignment(self) -> str:
        return str(json.loads((self.source / "bundle.json").read_bytes())["assignment"])

    def close_off(self) -> list[Path]:
        """Takes everything but the venv away from other users, and returns what it closed.

        Gradescope recreates some of these for each run, so this cannot be done at set-up.
        """
        closed = [path for path in self.root.iterdir() if path.name != "venv"]
        closed = [path for path in closed if not path.is_symlink()]
        for path in closed:
            if path.stat().st_uid == os.geteuid() or os.geteuid() == 0:
                path.chmod(path.stat().st_mode & stat.S_IRWXU)
        return closed

    def publish(self, results: dict[str, Any]) -> None:
        """Replaces results.json in one step, so that it is never half written."""
        draft = self.root / "results" / "draft.json"
        draft.write_text(json.dumps(results, allow_nan=False), encoding="utf-8")
        draft.replace(draft.with_name("results.json"))

"""Builds student-kit.zip."""

from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.course.packaging import zip_bytes
from grader.kit import handout, starter
from grader.kit.pages import fill
from grader.kit.wheel import build_wheel


def build_kit(course: Course, name: str) -> bytes:
    assignment = load_assignment(course, name)
    wheel = build_wheel(course, name)
    texts = {
        "README.txt": fill("README.txt", assignment=assignment),
        "handout.html": handout.render(course, name),
        "requirements.txt": f"./{wheel.filename}\n",
        "solution.ipynb": starter.notebook(assignment, fill("set_up.py", wheel=wheel)),
        "solution.py": starter.source(assignment),
        "test_solution.py": fill("test_solution.py", assignment=assignment),
    }
    files = {path: text.encode() for path, text in texts.items()}
    return zip_bytes(files | {wheel.filename: wheel.content})

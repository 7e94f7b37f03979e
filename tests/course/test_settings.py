import shutil

import pytest
from support import ROOT

from grader.course.load import load_assignment
from grader.course.locate import Course
from grader.errors import AuthorError

CLEAN = 'title = "Ünï"\neps = 0.2\n[problems.elim]\npoints = { pac = 3 }\nsizes = { n = 5 }\n'


@pytest.fixture
def load(tmp_path):
    folder = shutil.copytree(ROOT / "assignments/finite", tmp_path / "assignments/finite")

    def load(text, encoding="utf-8"):
        (folder / "assignment.toml").write_bytes(text.encode(encoding))
        return load_assignment(Course(tmp_path), "finite")

    return load


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_the_sample_size_follows_the_settings(load, ending, encoding):
    assignment = load(CLEAN.replace("\n", ending), encoding)
    (check,) = assignment.checks
    assert (assignment.title, check.points) == ("Ünï", 3)
    assert check.scenarios[0][1].sizes(check.sizes).m == 39  # (5 ln 3 + ln 10) / 0.2


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("eps", "epsilon", "epsilon: .*Did you mean 'eps'"),
        ("0.2", "0.7", "eps: .*< 0.5.*0.7"),
        ("0.2", "nan", "eps: "),
        ("0.2", '"0,2"', "eps: Expected `float`"),
        ("0.2", "0,2", "line 2"),
        ("points", "point", "problems.elim.point: .*Did you mean 'points'"),
        ("pac = 3", "pca = 3", "problems.elim.points: .*'pca'.*'pac'"),
        ("pac = 3", "pac = -3", "problems.elim.points: .*>= 0"),
        ("n = 5", "m = 5", "problems.elim.sizes: .*'m'.*n"),
        ("n = 5", "n = 0", "sizes.n: .*above 0"),
        ("n = 5", "n = 2.5", "sizes.n: .*whole number"),
        ("problems.elim", "problems.elin", "problems.elin: .*Did you mean 'elim'"),
        ("sizes = { n = 5 }", "factor = 2", "above the first"),
        ("eps = 0.2", 'visibility = "hiden"', "visibility: .*Did you mean 'hidden'"),
        ("eps = 0.2", "late.percent_a_day = 5", "late.percent_a_day: .*'percent_per_day'"),
        ('title = "Ünï"', "", "missing required field `title`"),
    ],
)
def test_a_bad_setting_is_refused_with_the_file_and_the_key(load, old, new, expected):
    with pytest.raises(AuthorError, match=f"assignment.toml: .*{expected}"):
        load(CLEAN.replace(old, new))


def test_another_encoding_is_named(load):
    with pytest.raises(AuthorError, match="UTF-8"):
        load(CLEAN, "cp1252")

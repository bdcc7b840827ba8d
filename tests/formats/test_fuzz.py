"""Damaged files give a problem or a FormatError. GPUHEUR_FUZZ sets the trials for each format."""

import os
import random
import re
import warnings

import numpy as np
import pytest

import gpuheur as gh
from benchmarks import files
from benchmarks.suites.readers import CASES
from gpuheur.formats import read_solution, write_solution
from gpuheur.formats.sequences import read_sequences
from gpuheur.formats.source import FormatError

TRIALS = int(os.environ.get("GPUHEUR_FUZZ", "150"))
WORDS = [
    *("", "0", "-1", "1", "2.5", "-0", "1e308", "-1e308", "1e999", "1e-320", "nan", "inf", "-inf"),
    *(
        "9" * 9,
        "9" * 18,
        "9" * 19,
        "9" * 5000,
        "-9223372036854775808",
        "1_0",
        "0x10",
        "1,5",
        "1.2.3",
    ),
    *(
        "٣",
        "²",
        "é",
        "\0",
        '"',
        "'",
        "#",
        ",",
        ";",
        "\t",
        "\n",
        "\r",
        "\x0c",
        "\u2028",
        "\xa0",
        ":",
    ),
    *(
        "EOF",
        "END",
        "SECTION Graph",
        "FIXED_EDGES_SECTION",
        "DIMENSION: 2",
        "GEO",
        "p",
        "x",
        "[",
        "{",
    ),
]


def damaged(text, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        pattern = chance.choice([r"([^\s,]+)", r"([^\s,]+)", r"(?<=\n)", r"(.)"])
        parts = [part for part in re.split(pattern, text) if part] or [""]
        here, there = (
            min(chance.randrange(len(parts)), chance.randrange(2 * len(parts))) for _ in "ab"
        )
        match chance.randrange(7):
            case 0 | 1 | 2:
                parts[here] = chance.choice(WORDS)
            case 3:
                parts.insert(here, chance.choice([parts[there], *WORDS]))
            case 4:
                parts[here], parts[there] = parts[there], parts[here]
            case 5:
                del parts[here]
            case 6:
                del parts[here:]
        text = "".join(parts)
    return text


def survive(path, read):
    text, chance = path.read_text(), random.Random(0)
    read()
    for _ in range(TRIALS):
        path.write_text(content := damaged(text, chance), "utf-8")
        try:
            with warnings.catch_warnings(action="error"):
                read()
        except FormatError as error:
            assert str(path) in str(error) and len(str(error)) < 600, content
        except Exception as error:
            pytest.fail(f"{error!r:.300} from {content!r:.900}")


def sample(tmp_path, name):
    write, size, options, _ = CASES[name]
    write(path := tmp_path / "instance", 4 if size < 10_000 else 9)
    return path, lambda: gh.read(path, name.split(",")[0], **options)


@pytest.mark.parametrize("name", CASES)
def test_instances(tmp_path, name):
    path, read = sample(tmp_path, name)

    def use():
        problem = read()
        assert problem.size > 10**4 or not np.isnan(float(problem.evaluate(problem.any_solution())))

    survive(path, use)


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("csv")])
def test_a_lost_or_repeated_line_or_number_is_never_read_past(tmp_path, name):
    path, read = sample(tmp_path, name)
    lines = path.read_text().splitlines(keepends=True)
    for k, line in enumerate(lines):
        changes = ["", line * 2, line.rsplit(" ", 1)[0] + "\n", line.rstrip() + " 1\n"]
        for change in changes if re.fullmatch(r"(\w )?[-\d. ]+ [-\d.]+\n", line) else ():
            path.write_text("".join([*lines[:k], change, *lines[k + 1 :]]))
            with pytest.raises(FormatError):
                read()


def test_a_matrix_that_has_lost_a_column_is_no_edge_list(tmp_path):
    (tmp_path / "q.csv").write_text("1,2,,3\n2,3,,1\n3,4,,5\n4,1,,2\n")
    with pytest.raises(FormatError, match="empty column"):
        gh.read(tmp_path / "q.csv", problem="qubo")


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("qaplib", f"2 1 1 1 {-(2**63)} 1 1 1 1", "too large"),
        ("qaplib", "1e999\n1 2", "not a finite"),
        ("tsplib", f"TYPE: {'x' * 9000}", r"^.{,600}$"),
    ],
    ids=["the least integer", "an infinite size", "a huge word"],
)
def test_what_fuzzing_found(tmp_path, kind, text, message):
    (tmp_path / "in").write_text(text)
    with pytest.raises(FormatError, match=message):
        gh.read(tmp_path / "in", kind)


def test_fasta(tmp_path):
    files.fasta(path := tmp_path / "genome", 200)
    survive(path, lambda: read_sequences(path))


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("tsplib, points", "tour"),
        ("csv, named points", "csv"),
        ("gset", "csv"),
        ("stp", "csv"),
        ("gset", "json"),
    ],
)
def test_solutions(tmp_path, name, suffix):
    problem, path = sample(tmp_path, name)[1](), tmp_path / f"solution.{suffix}"
    result = gh.Result.load(__file__.replace("test_fuzz.py", "result_format_1.json"))
    result.solution = problem.any_solution()
    write_solution(path, problem, result)
    survive(path, lambda: problem.evaluate(read_solution(path, problem)))

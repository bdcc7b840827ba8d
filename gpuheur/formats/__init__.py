"""Files in and out: instances to problems, and solutions both ways."""

from gpuheur.formats.registry import FORMATS, as_problem, read
from gpuheur.formats.solutions import check_output, read_solution, write_solution
from gpuheur.formats.source import FormatError

__all__ = [
    "FORMATS",
    "FormatError",
    "as_problem",
    "check_output",
    "read",
    "read_solution",
    "write_solution",
]

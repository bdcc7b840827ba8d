"""A delimited file as spreadsheets save it: a header, if it has one, and columns of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from gpuheur.formats.numbers import whole_as_integers
from gpuheur.formats.source import FormatError, Source

_SAMPLE = 20
"""The rows from which the delimiter, the header and the columns' types are judged."""
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|inf(inity)?|nan)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

Row = tuple[int, list[str]]
"""A row's line number and its cells."""


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def rows_of(source: Source, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank, with their cells stripped."""
    lines = (line[0] for line in _LINE.finditer(source.text, 1))
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise source.error(f"{error}; is a quote left open?", reader.line_num) from None


def find_delimiter(source: Source) -> str:
    """Of those that split the data, the one that yields the most numbers."""
    lines = (line[0][:1000] for line in _LINE.finditer(source.text) if not line[0].isspace())
    sample = list(islice(lines, _SAMPLE))
    scores = {}
    for delimiter in "\t;,|":
        rows = list(csv.reader(sample, delimiter=delimiter))
        if len(rows[-1]) > 1 or 2 * sum(len(row) > 1 for row in rows) >= len(rows):
            scores[delimiter] = sum(is_number(cell.strip()) for row in rows for cell in row)
    return max(scores, key=scores.__getitem__, default=" ")


class Table:
    """Columns are float64 where they could be parsed in bulk, and otherwise hold strings."""

    header: list[str] | None
    columns: list[np.ndarray]

    def __init__(self, source: Source, names_columns: Callable[[list[str]], bool]) -> None:
        """`names_columns` recognises a header that is above no numbers to contrast with."""
        self.source, self.delimiter = source, find_delimiter(source)
        sample = _without_titles(list(islice(rows_of(source, self.delimiter), _SAMPLE)))
        if not sample:
            raise source.error("there is no table in the file", 1)
        self.top, first = sample[0]
        titled = _is_header([cells for _, cells in sample]) or names_columns(first)
        sample = sample[titled:]
        if not sample:
            raise source.error("there are no rows below the header", self.top)
        self._first_line = self.top + titled
        try:
            columns = self._bulk(sample, len(first))
        except ValueError:
            columns = self._cell_by_cell(first)
        used = [
            i
            for i, column in enumerate(columns)
            if column.dtype != object
            or any(map(str.strip, column))
            or (titled and 0 < i < len(first) and first[i] and len(column) == 1)
        ]
        self.columns = [columns[i] for i in used]
        self.header = (
            [first[i].lstrip("# ") if i == 0 else first[i] for i in used] if titled else None
        )
        self.length = len(columns[0])

    def _bulk(self, sample: list[Row], width: int) -> list[np.ndarray]:
        if any(len(cells) != width for _, cells in sample):
            raise ValueError
        # A leading zero marks a code, such as a postcode, whose spelling must be kept.
        plain = re.compile(r"(?!0\d)[-+]?[\d.]+([eE][-+]?\d+)?|inf").fullmatch
        columns = zip(*(cells for _, cells in sample), strict=True)
        numeric = [all(map(plain, column)) for column in columns]
        fields = [(f"f{i}", float if number else object) for i, number in enumerate(numeric)]
        table = np.loadtxt(
            io.StringIO(self.source.text),
            dtype=fields,
            delimiter=None if self.delimiter == " " else self.delimiter,
            skiprows=self._first_line,
            comments=None,
            quotechar='"',
            ndmin=1,
        )
        parsed = [table[name] for name, _ in fields]
        if not any(numeric) and not all(map(str.strip, parsed[0])):
            raise ValueError  # rows of empty cells, which no number was there to stumble on
        if re.search(r"[,;\t|] +\"", self.source.text[:10_000]):
            raise ValueError  # loadtxt takes a quote after a space for text
        for column in parsed:
            if column.dtype != object and ((abs(column) >= 2**53) & (abs(column) < 2**64)).any():
                raise ValueError  # integers that a float may have rounded
        return parsed

    def _body(self) -> Iterator[Row]:
        for line, cells in rows_of(self.source, self.delimiter):
            comment = cells[0].startswith("#") and not any(map(is_number, cells[1:]))
            if line >= self._first_line and not comment:
                yield line, cells

    def _cell_by_cell(self, first: list[str]) -> list[np.ndarray]:
        least, width, rows = _width(first), len(first), []
        for line, cells in self._body():
            if len(cells) < least or _width(cells) > width:
                advice = "; a cell that holds a comma needs quotes" * (
                    self.delimiter == "," and len(cells) > width
                )
                message = f"{len(cells)} cells, where line {self.top} has {least}{advice}"
                raise self.source.error(message, line)
            rows.append((cells + [""] * (width - len(cells)))[:width])
        return list(np.array(rows, dtype=object).reshape(-1, width).T)

    def error(self, message: str, row: int) -> FormatError:
        lines = [line for line, _ in islice(self._body(), row + 1)]
        return self.source.error(message, lines[-1] if lines else self.top)

    def is_numeric(self, column: int) -> bool:
        """Whether most of a column's first cells are numbers; a stray one is reported later."""
        cells = self.columns[column][:_SAMPLE]
        return cells.dtype != object or 2 * sum(is_number(c.strip()) for c in cells) > len(cells)

    def labels(self, column: int) -> np.ndarray:
        """A column of names: int64 if they are all plain integers, otherwise strings."""
        cells = self.columns[column]
        if cells.dtype != object:
            numbers = whole_as_integers(cells)
            if numbers.dtype.kind == "i":
                return numbers
            return np.array([f"{number:.15g}" for number in cells.tolist()], dtype=object)
        names = list(map(str.strip, cells))
        if not all(names):
            raise self.error("a name is missing", names.index(""))
        integers = all(map(re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch, names))
        return np.array(list(map(int, names))) if integers else np.array(names, dtype=object)

    def numbers(self, columns: list[int], *, infinite: bool = False) -> np.ndarray:
        """Those columns side by side: int64 if every cell is whole. `infinite` allows +inf."""
        cells = [self.columns[i] for i in columns]
        if any(column.dtype == object for column in cells):
            self._require_one_convention([column for column in cells if column.dtype == object])
            cells = [self._convert(c) if c.dtype == object else c for c in cells]
        values = whole_as_integers(np.array(cells).T)
        wrong = ~(values > -np.inf) if infinite else ~np.isfinite(values)
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise self.error(f"{values[row, column]} is not a finite number", int(row))
        return values

    def _require_one_convention(self, columns: list[np.ndarray]) -> None:
        """Refuse commas and points that may group thousands rather than mark decimals."""
        commas = [
            (row, cell.strip())
            for column in columns
            for row, cell in enumerate(column)
            if "," in cell
        ]
        if not commas:
            return
        row, cell = commas[0]
        if self.delimiter != ";" and all(_GROUPED.fullmatch(cell) for _, cell in commas):
            message = f"{cell!r} could be a decimal or thousands; save without thousands separators"
            raise self.error(message, row)
        for column in columns:
            for row, other in enumerate(column):
                if "." in other and is_number(cell):
                    raise self.error(
                        f"{other!r} has a point, but {cell!r} has a decimal comma; use one "
                        "decimal mark, and no thousands separators",
                        row,
                    )

    def _convert(self, column: np.ndarray) -> np.ndarray:
        values: list[Any] = []
        for row, given in enumerate(column):
            cell = given.strip().replace("\N{MINUS SIGN}", "-")
            if not is_number(cell):
                reason = f"{cell[:40]!r} is not a plain number" if cell else "a number is missing"
                raise self.error(reason, row)
            whole = cell.lstrip("+-").isdigit()
            if whole and (len(cell) > 30 or abs(int(cell)) >= 2**63):
                raise self.error(f"{cell[:40]} is too large for a 64-bit integer", row)
            values.append(int(cell) if whole else float(cell.replace(",", ".")))
        return whole_as_integers(np.array(values))


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max(i for i, cell in enumerate(cells) if cell) + 1


def _without_titles(sample: list[Row]) -> list[Row]:
    """Drop the leading rows that describe the table and are no part of it."""
    filled = [[cell for cell in cells if cell] for _, cells in sample]
    usual = sorted(map(len, filled))[len(filled) // 2] if filled else 0
    start = 0
    for i, cells in enumerate(filled):
        if len(cells) >= usual and not any(map(is_number, cells)) and len(cells) > 1:
            if cells[0].startswith("#") and len(cells) > usual + 1:
                start = i + 1
                continue
            return sample[i:]  # whatever is above a header is a title
        if all(map(is_number, cells)) or (len(cells) >= usual and any(map(is_number, cells))):
            break
        if start == i and (len(cells) == 1 or cells[0].startswith("#")):
            start += 1
    return sample[start:]


def _is_header(rows: list[list[str]]) -> bool:
    first, below = rows[0], rows[1:]
    if not any(map(is_number, first)):
        return any(is_number(cell) for cells in below for cell in cells)
    if not below or is_number(first[0]) or len(below[0]) < 2:
        return False
    # Numbers as names: above a column of row names, or repeated down the side of a matrix.
    side = [cells[0] for cells in below]
    return first[1 : len(side) + 1] == side or not (first[0] or "" in below[0][:2])

"""A delimited file as spreadsheets save it: a header, if it has one, and columns of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from gpuheur.formats.numbers import AFTER_LINE, chunks, whole_as_integers
from gpuheur.formats.source import FormatError, Source

_SAMPLE = 20
"""The rows from which the delimiter, the header and the columns' types are judged."""
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|inf(inity)?|nan)", re.IGNORECASE)
_PLAIN = re.compile(r"(?!0\d)[-+]?[\d.]+([eE][-+]?\d+)?|inf")
"""A number that NumPy can read. A leading zero marks a code, whose spelling must be kept."""
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_AMBIGUOUS = "could be a decimal or thousands; save it without thousands separators"

Row = tuple[int, list[str]]
"""A row's line number and its cells."""


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _lines(text: str) -> Iterator[str]:
    # In pieces, since StringIO takes four bytes a character and often only a sample is wanted.
    pieces = chunks(text, 0, len(text), AFTER_LINE)
    return chain.from_iterable(io.StringIO(piece) for _, piece in pieces)


def rows_of(source: Source, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank, with their cells stripped."""
    lines = islice(_lines(source.text), 1, None)
    reader = csv.reader(
        map(str.strip, lines) if delimiter == " " else lines,
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise source.error(f"{error}; is a quote left open?", reader.line_num) from None


def find_delimiter(source: Source) -> str:
    """Of those that split the data, the one that yields the most numbers."""
    lines = (line[:1000] for line in _lines(source.text) if not line.isspace())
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
        self._require_closed_quotes()
        sample = _without_titles(list(islice(rows_of(source, self.delimiter), _SAMPLE)))
        if not sample:
            raise source.error("there is no table in the file", 1)
        self.top, first = sample[0]
        titled = _is_header([cells for _, cells in sample]) or names_columns(first)
        if titled and len(sample) == 1:
            raise source.error("there are no rows below the header", self.top)
        self._first_line = self.top + titled
        self._require_no_thousands_points()
        columns = self._bulk(sample[titled:], len(first)) or self._cell_by_cell(first)
        used = [
            i
            for i, column in enumerate(columns)
            if first[i].strip("# ") or column.dtype != object or any(map(str.strip, column))
        ]
        first[0] = first[0].lstrip("# ")  # numpy.savetxt writes its header as a comment
        self.header = [first[i] for i in used] if titled else None
        self.columns = [columns[i] for i in used]
        self.length, self.blanks = len(columns[0]), len(columns) - len(used)
        if not self.length or not used:
            raise source.error("there are no rows below the header", self.top)
        if any(str(column[-1]).strip(" :").lower() == "total" for column in self.columns):
            raise self.error("remove the row of totals", self.length - 1)

    def _require_closed_quotes(self) -> None:
        """An open quote would swallow every later row into one cell."""
        text = self.source.text
        last = text.rfind('"')
        if last > 0 and text[last - 1] in self.delimiter + "\n" and text.count('"') % 2:
            raise self.source.error("a quote is never closed", self.source.line_at(last))

    def _require_no_thousands_points(self) -> None:
        """Where semicolons separate the cells, 1.500 is as likely to mean 1500 as 1.5."""
        text = self.source.text
        if self.delimiter != ";" or "." not in text:
            return
        first = None
        for cell in re.finditer(r"[;\n][ \"]*([-+]?\d*\.\d+)[ \"]*(?=[;\n]|\Z)", text):
            if not _GROUPED.fullmatch(cell[1]):
                return
            first = first or cell
        if first:
            message = f"{first[1]!r} {_AMBIGUOUS}, or with commas between the cells"
            raise self.source.error(message, self.source.line_at(first.end() - 1))

    def _bulk(self, sample: list[Row], width: int) -> list[np.ndarray] | None:
        """The columns of a regular table at NumPy's speed, or None if it needs more care."""
        text = self.source.text
        # loadtxt takes a quote after a space for text.
        if any(len(cells) != width for _, cells in sample) or ('"' in text and ' "' in text):
            return None
        columns = zip(*(cells for _, cells in sample), strict=True)
        numeric = [all(map(_PLAIN.fullmatch, column)) for column in columns]
        fields = [(f"f{i}", float if number else object) for i, number in enumerate(numeric)]
        try:
            table = np.loadtxt(
                _lines(text),
                dtype=fields,
                delimiter=None if self.delimiter == " " else self.delimiter,
                skiprows=self._first_line,
                comments=None,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None
        parsed = [table[name] for name, _ in fields]
        if not any(numeric) and not all(map(str.strip, parsed[0])):
            return None  # rows of empty cells, with no number among them to stumble on
        # A float may have rounded a long integer.
        large = any(abs(column).max() >= 2**53 for column in parsed if column.dtype != object)
        return None if large and re.search(r"[^.\d]\d{16}", text) else parsed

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
                message = f"expected {least} cells, as on line {self.top}, not {len(cells)}{advice}"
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
        names = list(map(str.strip, cells.tolist()))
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
        values = whole_as_integers(_side_by_side(cells))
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
            raise self.error(f"{cell!r} {_AMBIGUOUS}", row)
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


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    """A few rows at a time, since one parsed column's cells lie a whole row apart."""
    table = np.empty((len(columns[0]), len(columns)), np.result_type(*{c.dtype for c in columns}))
    rows = max(2**19 // len(columns), 128)
    for first in range(0, len(table), rows):
        table[first : first + rows] = np.array([c[first : first + rows] for c in columns]).T
    return table


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max(i for i, cell in enumerate(cells) if cell) + 1


def _without_titles(sample: list[Row]) -> list[Row]:
    """Drop the leading rows that describe the table and are no part of it."""
    filled = [[cell for cell in cells if cell] for _, cells in sample]
    usual = sorted(map(len, filled))[len(filled) // 2] if filled else 0
    width = sorted(_width(cells) for _, cells in sample)[len(sample) // 2] if sample else 0
    start = 0
    for i, cells in enumerate(filled):
        numbers = sum(map(is_number, cells))
        # A matrix's header has an empty corner.
        full = len(cells) + (not sample[i][1][0]) >= usual and len(cells) > 1
        full = full and _width(sample[i][1]) >= width
        if full and not numbers and (len(cells) <= usual + 1 or cells[0][0] != "#"):
            return sample[i:]  # whatever is above a header is a title
        comment = cells[0][0] == "#" and numbers < usual - 1
        if start == i and (comment or (len(cells) == 1 and not numbers)):
            start += 1
        elif full or numbers == len(cells):
            break
    return sample[start:]


def _is_header(rows: list[list[str]]) -> bool:
    first, below = rows[0], rows[1:]
    if not any(map(is_number, first)):
        return not below or any(is_number(cell) for cells in below for cell in cells)
    if not below or is_number(first[0]) or not all(map(is_number, first[1:])):
        return False
    # Numbers as names: repeated down the side of a matrix, or counting the columns as in pandas.
    side = [cells[0] for cells in below]
    return first[1 : len(side) + 1] == side or first == ["", *map(str, range(len(first) - 1))]

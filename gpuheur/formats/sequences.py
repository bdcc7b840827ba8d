"""FASTA and plain text, for sequence search."""

import re

from gpuheur.formats.source import FilePath, Source

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.\-\s]")


def read_sequences(path: FilePath) -> str | dict[str, str]:
    """FASTA's records, each by the first word of its header; or else the whole text."""
    source = Source(path)
    if not re.match(r"(\n(;.*|[ \t]*))*\n>", source.text):
        return source.text[1:]
    text = re.sub(r"\n;.*", "\n", source.text) if "\n;" in source.text else source.text
    records: dict[str, str] = {}
    line = 0
    for chunk in text.split("\n>"):
        header, _, body = chunk.partition("\n")
        if line:
            name, residues = "".join(header.split()[:1]), body.replace("\n", "")
            if name in records:
                raise source.error(f"two records are named {name!r}", line)
            if not (residues.isascii() and residues.encode().isalpha()):
                if stray := _NOT_A_RESIDUE.search(body):
                    line += 1 + body.count("\n", 0, stray.start())
                    raise source.error(f"{stray[0]!r} is not a letter of a sequence", line)
                residues = "".join(residues.split())
            records[name] = residues
        line += chunk.count("\n") + 1
    return records

"""A run's progress records, bounded in number."""

from dataclasses import dataclass, field

from .result import Progress

MOST_RECORDS = 512


@dataclass
class History:
    """Evenly thinned, and always ending with the latest."""

    records: list[Progress] = field(default_factory=list)
    stride: int = 1
    seen: int = 0

    def add(self, record: Progress) -> None:
        if (self.seen - 1) % self.stride:
            self.records.pop()
        if len(self.records) == MOST_RECORDS and self.seen % self.stride == 0:
            self.records, self.stride = self.records[::2], 2 * self.stride
        self.records.append(record)
        self.seen += 1

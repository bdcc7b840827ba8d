"""A swarm's clusters: counting them on the device, and keeping the best that they led to."""

import numpy as np

from cuda_kernels.clusters import count_clusters
from cuda_kernels.hypotheses import Space
from gpuheur.backends import DeviceArray
from gpuheur.layouts.hypotheses import Evidence

SAMPLE = 4096
"""Agents are alike, so any cluster that matters has members among the first so many."""
TEAM_WARPS = 8
MOST_CLUSTERS, MOST_RECORDS, MOST_TRIED = 32, 64, 1024


class Census:
    def __init__(self, evidence: Evidence, space: Space) -> None:
        self.evidence, self.space, self.backend = evidence, space, evidence.backend
        empty = np.empty((0, len(evidence.low)))
        self.centres, self.sizes = empty, np.zeros(0, np.int64)
        """As last counted, largest first."""
        self.tried, self.reached = empty, empty
        """Centres that have been scored, and where each one's climb ended."""
        self.records, self.scores, self.record_step = empty, np.zeros(0, np.int64), 0
        """Distinct hypotheses, best first."""

    def count(self, hypotheses: DeviceArray, active: DeviceArray, teams: int, stretch: int) -> None:
        backend, evidence = self.backend, self.evidence
        sample = backend.download(hypotheses[:SAMPLE])[backend.download(active[:SAMPLE]) > 0]
        centres = self._crowded(sample[evidence.valid(sample)])
        sizes = backend.zeros((teams, MOST_CLUSTERS), np.int32)
        if len(centres):
            arguments = self.space, hypotheses, active, backend.upload(centres), stretch, sizes
            backend.launch(evidence.link(count_clusters), teams, *arguments, warps=TEAM_WARPS)
        totals = backend.download(sizes).sum(axis=0)[: len(centres)]
        order = np.argsort(-totals, kind="stable")
        self.centres, self.sizes = centres[order], totals[order]

    def _crowded(self, sample: np.ndarray) -> np.ndarray:
        """A member of each of the fullest cells of a grid."""
        radius, keys = self.evidence.radius, sample[:, 0]
        if radius.any():
            cells = (sample - self.evidence.low) // np.where(radius, 2 * radius, 1)
            keys = (cells * np.sqrt(np.arange(len(radius)) + np.pi)).cumsum(axis=1)[:, -1]
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        rows = sample[firsts[np.argsort(-counts, kind="stable")[: 2 * MOST_CLUSTERS]]]
        return rows[self._distinct(rows)][:MOST_CLUSTERS]

    def _distinct(self, rows: np.ndarray) -> np.ndarray:
        return np.tril(self.evidence.near(rows, rows), -1).sum(axis=1) == 0

    def score(self, rows: np.ndarray, step: int) -> None:
        """Score the hypotheses that are new, and note any record."""
        rows = rows[~self.evidence.near(rows, self.tried).any(axis=1)]
        if len(rows):
            ends, scores = self.evidence.scored(self.space, rows)
            self.tried = np.vstack([rows, self.tried])[:MOST_TRIED]
            self.reached = np.vstack([ends, self.reached])[:MOST_TRIED]
            if scores.max() > self.scores.max(initial=-1):
                self.record_step = step
            ends, scores = np.vstack([self.records, ends]), np.append(self.scores, scores)
            order = np.argsort(-scores, kind="stable")
            order = order[self._distinct(ends[order])][:MOST_RECORDS]
            self.records, self.scores = ends[order], scores[order]

    def clusters(self, least: int) -> list[tuple[np.ndarray, int]]:
        """Each cluster's best hypothesis and size. Those that climb to the same place are one."""
        near, sizes = self.evidence.near, np.zeros(len(self.records), np.int64)
        for known, size in zip(near(self.centres, self.tried), self.sizes, strict=True):
            sizes[np.flatnonzero(near(self.reached[known], self.records).any(axis=0))[:1]] += size
        return [(self.records[k], int(sizes[k])) for k in np.flatnonzero(sizes >= least)]

"""A graph as a sorted table of arcs, and the trees that drain it to one node."""

from typing import Any, NamedTuple

import numpy as np

from gpuheur.problems.inputs import Entries, require_finite

OFF_TREE = -1


class Arcs(NamedTuple):
    """Sorted by tail and then head, with no repeat and no loop. An undirected edge is two arcs."""

    size: int
    tails: np.ndarray
    heads: np.ndarray
    origins: np.ndarray
    """For each arc, the entry of the input that it came from."""
    keys: np.ndarray

    @classmethod
    def cheapest(cls, entries: Entries, directed: bool, name: str) -> "Arcs":
        """Of parallel edges, the cheapest stands."""
        size, tails, heads, values, labels = entries
        wrong = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
        if wrong.size:
            ends = [int(end[wrong[0]]) for end in (tails, heads)]
            place = f"{name}{[labels[end] for end in ends] if labels else ends}"
            require_finite(values[wrong[0]], place)
            raise ValueError(f"{place} is {values[wrong[0]]}; a cost cannot be negative")
        origins = np.flatnonzero(tails != heads)
        tails, heads = tails[origins].astype(np.int64), heads[origins].astype(np.int64)
        keys = tails * size + heads
        if not directed:
            keys, origins = np.concatenate([keys, heads * size + tails]), np.tile(origins, 2)
        order = np.argsort(keys)
        keys, origins = keys[order], origins[order]
        repeats = np.flatnonzero(keys[1:] == keys[:-1])
        if repeats.size:
            rivals = np.union1d(repeats, repeats + 1)
            among = origins[rivals]
            origins[rivals] = among[np.lexsort((among, values[among], keys[rivals]))]
            keys, origins = np.delete(keys, repeats + 1), np.delete(origins, repeats + 1)
        tails, heads = (part.astype(np.int32) for part in np.divmod(keys, max(size, 1)))
        return cls(size, tails, heads, origins, keys)

    def find(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        """Each pair's arc, or -1."""
        wanted = tails.astype(np.int64) * self.size + heads
        if not self.keys.size:
            return np.full(len(wanted), -1)
        places = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)


def matrix(size: int, tails: np.ndarray, heads: np.ndarray, lengths: Any = None) -> Any:
    """In the form that SciPy's graph routines take."""
    from scipy.sparse import csr_array

    lengths = np.ones(len(tails)) if lengths is None else lengths.astype(np.float64)
    return csr_array((lengths, (tails.astype(np.int32), heads.astype(np.int32))), (size, size))


def drained(size: int, tails: np.ndarray, heads: np.ndarray, sink: int) -> tuple[Any, Any]:
    """The nodes that reach the sink, nearest in arcs first, and each node's next on the way."""
    from scipy.sparse.csgraph import breadth_first_order

    order, following = breadth_first_order(matrix(size, heads, tails), sink)
    return order, np.maximum(following, OFF_TREE)


def pruned(following: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each node's next, for just the nodes that lie downstream of a source."""
    size, nodes = len(following), np.flatnonzero(following >= 0)
    above = np.concatenate([nodes, np.full(len(sources), size)])
    used = drained(size + 1, np.concatenate([following[nodes], sources]), above, size)[0][1:]
    kept = np.full(size, OFF_TREE)
    kept[used] = following[used]
    return kept

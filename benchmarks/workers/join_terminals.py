"""networkx's Steiner tree, by Mehlhorn's method. Building its graph is not timed."""

import json
import sys
import time

import networkx as nx
import numpy as np

if __name__ == "__main__":
    arrays, graph = np.load(sys.argv[1]), nx.Graph()
    columns = (arrays[name].tolist() for name in ("tails", "heads", "costs"))
    graph.add_weighted_edges_from(zip(*columns, strict=True))
    for _ in json.loads(sys.argv[2]):
        start = time.perf_counter()
        tree = nx.approximation.steiner_tree(graph, arrays["terminals"].tolist(), method="mehlhorn")
        seconds, version = time.perf_counter() - start, f"networkx {nx.__version__}"
        print(json.dumps({"solutions": [list(tree.edges)], "seconds": seconds, "version": version}))

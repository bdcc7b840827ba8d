"""fast-tsp, in the peers' environment. It takes no seed."""

import json
import sys
import time

import fast_tsp
import numpy as np

if __name__ == "__main__":
    distances, version = np.load(sys.argv[1])["distances"], f"fast-tsp {fast_tsp.__version__}"
    for job in json.loads(sys.argv[2]):
        start = time.perf_counter()
        tour = fast_tsp.find_tour(distances, job["seconds"], max_threads=job["cores"])
        seconds = time.perf_counter() - start
        print(json.dumps({"solutions": [tour], "seconds": seconds, "version": version}))

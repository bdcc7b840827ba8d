"""The sds package's standard search for a string: passive recruitment, one symbol a test."""

import json
import random
import sys
import time
from importlib import metadata

import numpy as np
import sds

if __name__ == "__main__":
    arrays = np.load(sys.argv[1])
    text, pattern = arrays["text"].tobytes(), arrays["pattern"].tobytes()
    tests = [lambda at, i=i: text[at + i] == pattern[i] for i in range(len(pattern))]
    for job in json.loads(sys.argv[2]):
        rng, swarm = random.Random(0), sds.Swarm(agent_count=job["agents"])
        draw = sds.DH_uniform(range(len(text) - len(pattern) + 1), rng)
        test = sds.T_boolean(sds.TM_uniform(tests, rng))
        iteration = sds.I_sync(sds.D_passive(draw, swarm, rng), test, swarm)
        start = time.perf_counter()
        for _ in range(job["steps"]):
            iteration()
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "version": f"sds {metadata.version('sds')}"}))

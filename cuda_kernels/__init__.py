"""Kernel source: plain Python, written once and linked for the CPU or a GPU by gpuheur.backends."""

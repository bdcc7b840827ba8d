"""Races of gpuheur against its peers. Run them with `python -m benchmarks`."""

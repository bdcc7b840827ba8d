"""The runner: each suite's rows to the terminal as they finish, and its table to the docs."""

import logging
import shlex
import sys
from contextlib import closing
from dataclasses import replace
from typing import Annotated

from cyclopts import App, Parameter

from gpuheur.backends import open_backend

from . import tables
from .peers import Peers
from .settings import Settings
from .suites import SUITES

DEFAULTS = Settings()
app = App(
    name="python -m benchmarks",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)


@app.default
def run(*suites: str, settings: Annotated[Settings, Parameter(name="*")] = DEFAULTS) -> None:
    """Race gpuheur against its peers.

    Parameters
    ----------
    suites
        Which suites to run. By default, all.
    """
    if unknown := set(suites) - SUITES.keys():
        raise ValueError(f"there is no suite {min(unknown)}; choose from {', '.join(SUITES)}")
    with closing(open_backend(settings.device, None)) as backend:
        settings = replace(settings, device=backend.name)
    for name in suites or SUITES:
        peers = Peers(settings.peer_python, settings.reuse_peers)
        print(f"\n## {name}\n")
        lines = []
        for line in tables.markdown(SUITES[name](settings, peers)):
            print(line, flush=True)
            lines.append(line)
        if not lines:
            print("No instance was selected.")
            continue
        caption = tables.caption(shlex.join([name, *settings.arguments()]), settings.device, peers)
        print(f"\n{caption}")
        if settings.write:
            tables.write(f"{name} on {settings.device.partition(':')[0]}", [*lines, "", caption])


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"benchmarks: error: {error}")

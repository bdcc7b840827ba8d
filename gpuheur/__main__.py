"""`python -m gpuheur`."""

import sys

from gpuheur.cli import main

sys.exit(main())

"""`python -m benchmarks`."""

import sys

from benchmarks.publishing import main

sys.exit(main())

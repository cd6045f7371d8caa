import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces import release, survey, targets, trial

PARTS = {
    "backfill": targets.backfill,
    "release": release.backfill,
    "portfolio": trial.portfolio,
    "start-up": targets.start_up,
    "library": targets.library,
    "growth": targets.growth,
    "universes": survey.universes,
    "tables": survey.tables,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[name](Path(folder))
        print(flush=True)

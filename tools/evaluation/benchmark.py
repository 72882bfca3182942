"""Times the installed element and program beside their peers in one run, and measures memory."""

import argparse
import tempfile
from pathlib import Path

from tools.evaluation.element_benchmark import (
    report_composable,
    report_footprint,
    report_separators,
    report_speed,
)
from tools.evaluation.program_benchmark import report_program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["element", "separators", "program"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        if only in (None, "element"):
            report_footprint(Path(folder), hours=3)
            report_speed(Path(folder))
            report_composable(Path(folder))
        if only in (None, "separators"):
            report_separators(Path(folder))
        if only in (None, "program"):
            report_program(Path(folder))


if __name__ == "__main__":
    main()

"""Times the installed elements and program beside their peers in one run, and measures memory."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.evaluation import element_benchmark, program_benchmark, stream_benchmark


def report_serve(_folder: Path) -> None:
    """Its cameras and viewers are those of the tests."""
    subprocess.run(["soak_test", "--gtest_filter=*Costs*", "--gtest_brief=1"], check=True)


PARTS: dict[str, list[Callable[[Path], None]]] = {
    "element": [
        # First, or its streams would take memory that the others have freed.
        partial(element_benchmark.report_footprint, hours=3),
        element_benchmark.report_speed,
        element_benchmark.report_composable,
    ],
    "streams": [
        stream_benchmark.report_streams,
        stream_benchmark.report_start,
        lambda _folder: stream_benchmark.report_peak(),
    ],
    "formats": [stream_benchmark.report_formats],
    "lengths": [stream_benchmark.report_lengths],
    "separators": [element_benchmark.report_separators],
    "program": [program_benchmark.report_program],
    "serve": [report_serve],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    with tempfile.TemporaryDirectory() as folder:
        for part in parser.parse_args().only or PARTS:
            for report in PARTS[part]:
                report(Path(folder))


if __name__ == "__main__":
    main()

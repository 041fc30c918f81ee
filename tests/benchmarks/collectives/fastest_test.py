#!/usr/bin/env python3
"""The comparison with the fastest peer, on figures that are worked out by hand."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path


def compare(runs):
    with tempfile.TemporaryDirectory() as directory:
        for name, speedups in runs.items():
            results = [
                {"collective": "bcast", "bytes": 64 << 4 * index, "speedup": speedup}
                for index, speedup in enumerate(speedups)
            ]
            run = {"format_version": 1, "setup": {}, "results": results}
            Path(directory, f"{name}.json").write_text(json.dumps(run))
        return subprocess.run(
            ["benchmarks/collectives/fastest", *sorted(Path(directory).iterdir())],
            capture_output=True,
            text=True,
            check=False,
        )


class Fastest(unittest.TestCase):
    def test_each_cell_takes_the_least_of_the_peers_medians(self):
        runs = {"a.1": [1, 9], "a.2": [2, 9], "a.3": [7, 1], "b": [3, 8]}
        output = compare(runs).stdout
        self.assertIn("| bcast | 2.00 a | 8.00 b |", output)
        self.assertIn("| the fastest | 4.00 | 2.00 (bcast, 64 B) |", output)

    def test_runs_of_different_cells_are_refused(self):
        done = compare({"a": [1, 2], "b": [1]})
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("different cells", done.stderr)


if __name__ == "__main__":
    unittest.main()

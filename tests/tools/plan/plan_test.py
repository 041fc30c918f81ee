#!/usr/bin/env python3
"""Runs icc-plan as a user does. The expected loads are worked out by hand."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

PLAN = Path("tools/plan/icc-plan").resolve()
SVG = "{http://www.w3.org/2000/svg}"
TOTAL = "Total, busiest links in red"
COLLECTIVES = (
    "barrier bcast reduce allreduce gather gatherv scatter scatterv allgather allgatherv "
    "reduce_scatter_block reduce_scatter alltoall alltoallv scan exscan"
)

Loads = dict[str, int]


def run(flags: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(PLAN), *flags.split()],
        env=variables,
        capture_output=True,
        text=True,
        timeout=50,
        check=False,
    )


def listed(output: str) -> dict[str, float]:
    rows = re.findall(r"^[* ] (\w+) +([\d.]+) us", output, re.MULTILINE)
    return {name: float(time) for name, time in rows}


def winners(output: str) -> list[str]:
    return re.findall(r"^\* (\w+)", output, re.MULTILINE)


def draw(flags: str, **variables: str) -> ElementTree.Element:
    with tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR")) as home:
        done = run(f"{flags} --svg a.svg", BUILD_WORKING_DIRECTORY=home, **variables)
        assert done.returncode == 0 and not done.stderr, f"{flags}: {done.stderr}"
        return ElementTree.parse(Path(home, "a.svg")).getroot()


def panels(flags: str, **variables: str) -> dict[str, Loads]:
    """The bytes on each link, by panel, as the tooltips give them."""
    found = {}
    for panel in draw(flags, **variables).findall(f"{SVG}g"):
        titles = [title.text or "" for title in panel.iter(f"{SVG}title")]
        links = [re.fullmatch(r"(.+): (\d+) B", title) for title in titles]
        found[titles[0]] = {link[1]: int(link[2]) for link in links if link}
    return found


def added(drawn: dict[str, Loads]) -> Loads:
    total: Counter[str] = Counter()
    for loads in drawn.values():
        total.update(loads)
    return dict(total)


class Listing(unittest.TestCase):
    def test_the_cheapest_wins_above_the_threshold(self) -> None:
        output = run("--topology mesh:4x4 --collective bcast --size 1MiB").stdout
        times = listed(output)
        self.assertLessEqual({"tree", "bucket", "pipelined"}, set(times))
        (winner,) = winners(output)
        self.assertEqual(times[winner], min(times.values()))
        self.assertIn("lowest predicted time", output)

    def test_the_threshold_decides_below_it(self) -> None:
        output = run("--topology flat:8 --collective bcast", ICC_THRESHOLD="1m").stdout
        self.assertEqual(winners(output), ["tree"])
        self.assertIn("threshold of 1 MiB", output)

    def test_the_flag_outranks_the_variable(self) -> None:
        for flag, winner in (("", "halving"), ("--algorithm bucket", "bucket")):
            flags = f"--topology flat:8 --size 64 {flag}"
            output = run(flags, ICC_ALGORITHM="halving").stdout
            self.assertEqual(winners(output), [winner])
            self.assertIn("forced", output)

    def test_a_knob_comes_from_the_flag_or_the_tuning_file(self) -> None:
        call = "--topology flat:9 --collective bcast --size 64"
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("algorithm = bcast:tree/radix=7\n")
            file.flush()
            from_file = run(call, ICC_TUNING=file.name)
        for done in (from_file, run(f"{call} --algorithm tree/radix=7")):
            self.assertRegex(done.stdout, r"\* tree .* bcast:tree\(9, radix 7\)")
            self.assertIn("knobs are forced", done.stdout)

    def test_rank_order_rules_out_rings(self) -> None:
        done = run("--topology flat:8 --non-commutative --algorithm bucket")
        self.assertIn("halving", listed(done.stdout))
        self.assertNotIn("bucket", listed(done.stdout))
        self.assertIn("cannot keep the order", done.stderr)

    def test_rounding_is_declared(self) -> None:
        output = run("--topology mesh:3x5 --collective allgather --size 100").stdout
        self.assertIn("105 B (rounded up from 100)", output)

    def test_plans_for_65536_ranks(self) -> None:
        output = run("--topology torus:256x256 --timing").stdout
        self.assertRegex(output, r"take [\d.]+ us and the plan holds [1-9]\d+ bytes")
        self.assertRegex(
            output, r"Binding its [1-9]\d* steps to a call's lengths takes [\d.]+ us"
        )


def report(flags: str, **variables: str):
    done = run(f"{flags} --json -", **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Json(unittest.TestCase):
    def test_a_sweep_agrees_with_each_listing(self) -> None:
        call = "--topology torus:4x4x2 --collective bcast"
        cells = report(f"{call} --sizes 16,64k-200k")["cells"]
        self.assertEqual([cell["bytes"] for cell in cells], [16, 65536, 131072, 204800])
        table = run(f"{call} --sizes 16,64k-200k").stdout.splitlines()[3:]
        for cell, row in zip(cells, table, strict=True):
            output = run(f"{call} --size {cell['bytes']}").stdout
            self.assertEqual(winners(output), [cell["algorithm"]])
            self.assertIn(cell["algorithm"], row)
            self.assertEqual(
                list(listed(output)), [each["algorithm"] for each in cell["candidates"]]
            )

    def test_it_keeps_the_fields_of_version_1(self) -> None:
        old = json.loads(Path("tests/tools/plan/sample_v1.json").read_text())
        new = report("--topology mesh:2x2 --collective bcast --size 64")
        for before, now in ((old, new), (old["cells"][0], new["cells"][0])):
            for key, value in before.items():
                self.assertIsInstance(now[key], type(value), key)

    def test_bounds_match_hand_calculation(self) -> None:
        # In microseconds, with links of 12,500 bytes a microsecond.
        for flags, expected in {
            "torus:8x8 --collective bcast --size 5000000": 100,  # The root's four links.
            "mesh:3x3x3 --collective scatter --size 2025000 --root 13": 26,  # And six.
            "torus:8x8 --size 3200000": 126,  # 126 vectors over 256 links.
            "nodes:4x2 --size 100000": 12,  # Six over four.
            "torus:4x4/4 --collective alltoall --size 64000": 10.24,  # Sixteen over eight.
            "mesh:4x5x6 --collective barrier": 1.2,
        }.items():
            (cell,) = report(f"--topology {flags}")["cells"]
            self.assertAlmostEqual(cell["bound_seconds"] * 1e6, expected, msg=flags)

    def test_it_takes_what_the_variable_takes(self) -> None:
        for flags, variables, name in (
            ("--topology auto --ranks 6", {}, "nodes:1x6"),
            ("--topology Flat --ranks 6", {}, "flat:6"),
            ("--topology torus:2x3 --ranks 24", {}, "torus:2x3/4"),
            ("", {"ICC_TOPOLOGY": "mesh:2x2x2"}, "mesh:2x2x2"),
        ):
            self.assertEqual(report(flags, **variables)["topology"], name)

    def test_a_placement_puts_ranks_on_its_hosts_in_order(self) -> None:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("host,x,y\nb,1,1\na,0,1\n")
            file.flush()
            placed = report(f"--topology mesh:2x2/2 --placement {file.name}")
        self.assertEqual(placed["node_of_rank"], [3, 3, 1, 1])
        self.assertIsNone(placed["cells"][0]["bound_seconds"])


class Counts(unittest.TestCase):
    def counts(self, flags: str, **variables: str) -> dict:
        return report(flags, **variables)["cells"][0]["counts"]

    def test_a_short_allreduce_crosses_each_level_as_seldom_as_it_can(self) -> None:
        flags = "--topology nodes:64x128 --node-topology 2x8x8 --size 8"
        counts = self.counts(flags)
        for level, messages in (
            ("between_nodes", 64 * 6),
            ("between_sockets", 64 * 2),
            ("between_caches", 64 * 2 * 7 * 2),
            ("within_a_cache", 64 * 16 * 7 * 2),
        ):
            self.assertEqual(
                counts[level], {"messages": messages, "bytes": 8 * messages}
            )
        self.assertRegex(run(flags).stdout, r"messages between nodes +384 ")

    def test_bytes_are_written_once_and_relays_are_not_written_again(self) -> None:
        size = 1 << 20
        for call, steps, vectors in (
            # One write and seven reads.
            ("bcast", 1, 8),
            # The same, and each rank's own block.
            ("allgather", 1, 9),
            # A write and seven reductions, and then a bcast's worth.
            ("allreduce", 8, 16),
            # Each of the seven reductions follows a write. Single copies spread the result.
            ("allreduce --algorithm circulant", 6, 21),
        ):
            counts = self.counts(f"--topology nodes:1x8 --collective {call}")
            self.assertEqual(counts["dependent_steps"], steps, call)
            self.assertEqual(counts["bytes_copied"], vectors * size, call)

    def test_a_call_past_the_limit_is_not_counted(self) -> None:
        self.assertIsNone(self.counts("--topology flat:20000 --size 8"))
        self.assertIsNone(self.counts("--topology nodes:64x128 --collective alltoall"))


class Pictures(unittest.TestCase):
    def test_routes_run_along_the_row_first(self) -> None:
        # 0 1 2
        # 3 4 5, with 100 bytes from 5 to each of the others.
        flags = "--collective scatter --algorithm direct --size 600 --root 5"
        self.assertEqual(
            panels(f"--topology mesh:2x3 {flags}")[TOTAL],
            {"5 to 4": 400, "4 to 3": 200, "5 to 2": 100, "4 to 1": 100, "3 to 0": 100},
        )

    def test_a_torus_takes_the_shorter_way(self) -> None:
        flags = "--collective scatter --algorithm direct --size 500"
        for shape in ("1x5", "5x1"):
            self.assertEqual(
                panels(f"--topology torus:{shape} {flags}")[TOTAL],
                {"0 to 1": 200, "1 to 2": 100, "0 to 4": 200, "4 to 3": 100},
            )

    def test_a_third_axis_comes_last_in_a_route(self) -> None:
        flags = "--collective scatter --algorithm direct --size 800"
        self.assertEqual(
            panels(f"--topology mesh:2x2x2 {flags}")[TOTAL],
            {"0 to 1": 400, "0 to 2": 200, "1 to 3": 200}
            | {f"{node} to {node + 4}": 100 for node in range(4)},
        )

    def test_a_link_carries_all_pairs_that_it_separates(self) -> None:
        flags = (
            "--topology mesh:1x24 --collective alltoall --algorithm pairwise --size 24"
        )
        expected = {}
        for left in range(1, 24):
            for link in (f"{left - 1} to {left}", f"{left} to {left - 1}"):
                expected[link] = left * (24 - left)
        drawn = panels(flags)
        self.assertEqual(drawn.pop(TOTAL), expected)
        self.assertEqual(added(drawn), expected)

    def test_traffic_within_a_node_avoids_the_switch(self) -> None:
        flags = "--topology nodes:2x3 --collective gather --algorithm direct --size 60"
        self.assertEqual(
            panels(flags)[TOTAL], {"within 0": 20, "1 to switch": 30, "switch to 0": 30}
        )

    def test_doubling_takes_a_step_for_each_distance(self) -> None:
        drawn = panels("--topology mesh:1x8 --algorithm doubling --size 8")
        self.assertEqual(list(drawn), ["Step 1", "Step 2", "Step 3", TOTAL])
        self.assertEqual(
            [max(step.values()) for step in drawn.values()], [8, 16, 32, 40]
        )

    def test_a_ring_and_a_pipeline_take_one_panel(self) -> None:
        ring = panels("--topology flat:6 --collective allgather --algorithm bucket")
        self.assertEqual(list(ring), ["Steps 1–5, all alike", TOTAL])
        chain = panels("--topology flat:6 --collective bcast --algorithm pipelined")
        self.assertEqual(list(chain), ["Steps 1–5, a pipeline", TOTAL])

    def test_all_chunks_count(self) -> None:
        flags = "--topology mesh:1x2 --collective reduce --algorithm tree --size 4000"
        self.assertEqual(panels(flags, ICC_CHUNK="1k")[TOTAL], {"1 to 0": 4000})

    def test_every_candidate_is_drawn_and_its_steps_add_up(self) -> None:
        for topology in (
            "mesh:3x4",
            "torus:4x3",
            "nodes:3x2",
            "flat:1",
            "torus:3x2x3/2",
        ):
            for collective in COLLECTIVES.split():
                call = f"--topology {topology} --collective {collective}"
                names = listed(run(call).stdout)
                self.assertTrue(names, call)
                for name in names:
                    with self.subTest(call=call, algorithm=name):
                        drawn = panels(f"{call} --algorithm {name}")
                        total = drawn.pop(TOTAL)
                        self.assertEqual(added(drawn), total)


class Errors(unittest.TestCase):
    def test_each_says_what_would_fit(self) -> None:
        for flags, cure in {
            "": "--topology is missing: use mesh:RxC",
            "--topology ring:4": "flat:N, nodes:NxC",
            "--topology 4x4": "mesh:4x4 or torus:4x4",
            "--topology mesh:0x4": "such as mesh:4x8",
            "--topology mesh:2048x2048": "1 to 1048576 ranks",
            "--topology auto": "needs --ranks",
            "--topology mesh:4x4 --ranks 12": "mesh:3x4 would fit",
            "--topology mesh:2x2x2x2 --svg a.svg": "at most 3 sides",
            "--topology flat:4 --sizes 4k-64": "from less to more",
            "--topology flat:4 --sizes 1,2 --svg a.svg": "use --size",
            "--topology mesh:4 --placement missing": "--placement missing: ",
            "--topology flat:4 --collective bcst": "nearest: 'bcast'",
            "--topology flat:4 --algorithm buckt": "nearest: 'bucket'",
            "--topology flat:4 --algorithm bucket/radix=3": "has no radix",
            "--topology flat:4 --size lots": "such as 2048, 4k or 1MiB",
            "--topology flat:4 --size 2t": "at most 1 TiB",
            "--topology flat:4 --collective bcast --root 4": "from 0 to 3",
            "--topology flat:4 --root 1": "one of bcast, reduce, gather",
            "--topology flat:4 --collective bcast --non-commutative": "one of reduce",
            "--topology mesh:64x64 --svg a.svg": "at most 1024 ranks",
            "--topology flat:4 --node-topology 2x0": "such as 2x64",
            "--topology flat:4 --node-topology 2x2": "such as nodes:1x128",
            "--topology flat:4 --colour": "--collective",
        }.items():
            with self.subTest(flags=flags):
                done = run(flags)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(cure, done.stderr)

    def test_a_bad_variable_is_named(self) -> None:
        done = run("--topology flat:4", ICC_THRESHOLD="lots")
        self.assertEqual(done.returncode, 2)
        self.assertIn("ICC_THRESHOLD=lots", done.stderr)

    def test_an_unwritable_picture_fails(self) -> None:
        done = run("--topology flat:4 --svg missing/a.svg")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write missing/a.svg", done.stderr)


if __name__ == "__main__":
    unittest.main()

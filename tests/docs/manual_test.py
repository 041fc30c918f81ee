#!/usr/bin/env python3
"""Keeps the manual's links and tables of flags true."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

INSTALLER = Path(sys.argv.pop()).absolute()
PAGES = [Path("README.md"), *Path("docs").rglob("*.md")]
FLAG = r"(?<![\w-])--[a-z][a-z-]*"


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        yield Path(os.path.normpath(page.parent / path)) if path else page, anchor


class Manual(unittest.TestCase):
    def test_links_lead_somewhere(self):
        broken = [
            f"{page}: {target}#{anchor}"
            for page in PAGES
            for target, anchor in links(page)
            if target.suffix in (".md", ".png", ".svg")
            if not target.exists() or (anchor and anchor not in anchors(target))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_links_every_page(self):
        linked = {target for target, _ in links(PAGES[0])}
        self.assertEqual(set(PAGES[1:]) - linked, set())

    def test_flag_tables_match_help(self):
        prefix = Path(os.environ["TEST_TMPDIR"])
        subprocess.run([INSTALLER, prefix], check=True, capture_output=True)
        tools = list((prefix / "bin").iterdir())
        self.assertTrue(tools)
        for tool in tools:
            name = "tuning" if tool.name == "icc-tune" else f"reference/{tool.name}"
            with self.subTest(tool.name):
                text = subprocess.check_output([tool, "--help"], text=True, timeout=60)
                offered = re.findall(rf"(?m)^  (?:-h, ?)?({FLAG})", text)
                section = prose(Path(f"docs/{name}.md")).split("\n## Flags\n")[1]
                cells = re.findall(r"(?m)^\|([^|]*)", section.split("\n#")[0])
                self.assertCountEqual(re.findall(FLAG, " ".join(cells)), offered)


if __name__ == "__main__":
    unittest.main()

"""Holds the manual's names, defaults and links against the product and the tree."""

import re
import subprocess
import unittest

from manual import BLOCK, BUILD, PAGES, ROOT, code_in, page, section, tables

INFO = subprocess.check_output([BUILD / "bin/tutti", "info"], text=True)
DEFAULTS = dict(re.findall(r"^  (TUTTI_\w+)=.* \(default: (.*)\)$", INFO, re.MULTILINE))


def anchors(path):
    titles = re.findall(r"^#+ (.*)$", BLOCK.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class Settings(unittest.TestCase):
    rows = tuple(row for row in tables(page("settings"))[0] if code_in(row[0]))

    def test_each_is_listed_with_its_default(self):
        listed = {}
        for names, defaults, *_ in self.rows:
            values = code_in(defaults) or ["empty"]
            listed.update(zip(code_in(names), values * len(code_in(names))))
        self.maxDiff = None
        self.assertEqual(listed, DEFAULTS)

    def test_those_of_the_job_are_marked(self):
        marked = {name for names, _, scope, _ in self.rows if "job" in scope for name in code_in(names)}
        source = (ROOT / "src/base/settings.h").read_text()
        local = {f"TUTTI_{name}" for name in re.findall(r"X\(\w+, (\w+), \w+, \".*\", RANK,", source)}
        self.assertEqual(marked, DEFAULTS.keys() - local)

    def test_no_page_names_another(self):
        options = re.findall(r"option\((\w+)", (ROOT / "CMakeLists.txt").read_text())
        for path in PAGES:
            named = set(re.findall(r"\bTUTTI_\w*[A-Z]\b", path.read_text()))
            self.assertEqual(named - DEFAULTS.keys() - set(options), set(), path)


class Pages(unittest.TestCase):
    def test_each_algorithm_is_described_under_its_provider(self):
        listing = INFO.split("\nCollectives")[1].split("\n\n")[0]
        text = section(page("collectives"), "Algorithms")
        described = dict(re.findall(r"^### `(\w+)`$(.*?)(?=^#|\Z)", text, re.MULTILINE | re.DOTALL))
        for first, kind, names in re.findall(r"^  (\w*) +(\w+) +(.*)$", listing, re.MULTILINE):
            if first:
                known = set(code_in(described.pop(first)))
            self.assertLessEqual(set(names.split()), known, kind)
        self.assertEqual(described, {})

    def test_links_lead_somewhere(self):
        for path in PAGES:
            for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
                target = path.parent / (file or path.name)
                with self.subTest(page=path.name, link=f"{file}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_source_files_are_there(self):
        for path in PAGES:
            for name in re.findall(r"`((?:\w+/)+\w+\.(?:c|h|py|calls|f90|txt))`", path.read_text()):
                is_there = any(
                    (top / name).exists() for top in (ROOT, ROOT / "src", BUILD, BUILD / "generated")
                )
                is_foreign = name.startswith(("dat2/", "include/")) or name.endswith("/bcast_binary.c")
                self.assertTrue(is_there or is_foreign, f"{path.name}: {name}")

    def test_the_readme_leads_to_each_page(self):
        for path in PAGES[1:]:
            self.assertIn(f"](docs/{path.name})", PAGES[0].read_text())

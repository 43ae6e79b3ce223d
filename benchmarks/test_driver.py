"""Checks the driver without measuring anything, so that a long run does not end in its mistake."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from driver import docs, libraries, table
from driver.build import Build, one_statement_source
from driver.jobs import CompileTime, Figures, Job
from driver.process import BenchError, output_of
from driver.results import Record
from driver.rows import GROUPS

ROWS = [row for group in GROUPS.values() for row in group()]


class Table(unittest.TestCase):
    def test_the_manual_names_only_rows_that_exist(self) -> None:
        docs.check(ROWS)
        self.assertEqual(len({row.label for row in ROWS}), len(ROWS))

    def test_every_row_is_shown_and_judged_beside_an_earlier_commit(self) -> None:
        figures: dict[Job, Figures] = {}
        for row in ROWS:
            for figure in (*row.cells.values(), row.target and row.target.reference):
                if figure:
                    figures.setdefault(figure.job, {})[figure.metric] = 1
        record = Record(rounds=1, commit="679edd7")
        for job, values in figures.items():
            record.current.add(job, values)
            record.earlier.add(job, values)
        text = table.render(ROWS, record)
        self.assertEqual([row.label for row in ROWS if f"| {row.label} " not in text], [])
        self.assertNotIn("not measured", text)


class Compiling(unittest.TestCase):
    def setUp(self) -> None:
        try:
            output_of([libraries.COMPILER, "--version"])
            output_of(["pkg-config", "--exists", "fmt"])
        except BenchError as error:
            self.skipTest(str(error))
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.build = Build(self.folder, libraries.find(None, []))

    def test_glog_source_leaves_the_back_end_to_the_package(self) -> None:
        source = str(self.folder / one_statement_source("dropin"))
        headers = output_of([*self.build.libraries.compile_command("dropin"), "-MM", source])
        self.assertTrue("glog/front.hpp" in headers)
        self.assertFalse("back_end.hpp" in headers)

    def test_a_compiler_cache_is_not_what_is_timed(self) -> None:
        compiler = self.folder / libraries.COMPILER
        compiler.write_text('#!/bin/sh\nprintf %s "$CCACHE_DISABLE" >"$0.seen"\n')
        compiler.chmod(0o755)
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            CompileTime("sotto-format").measure(self.build)
        self.assertEqual(Path(f"{compiler}.seen").read_text(), "1")


if __name__ == "__main__":
    unittest.main()

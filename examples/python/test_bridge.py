"""Runs each scenario in its own interpreter, in both modes, and reads what `logging` wrote."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

PRELUDE = """
import logging, multiprocessing, os, signal, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # a test may start with it ignored
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(name)s %(message)s")
import bridge, sotto_logging
"""

# From 3.12, Python warns at every fork of a process that has a second thread.
ALLOW_FORK = "ignore:This process:DeprecationWarning"


def numbered(name: str, count: int) -> list[str]:
    return [f"engine {name} {step}" for step in range(count)]


class BridgeTest(unittest.TestCase):
    def run_in_both_modes(self, code: str, **variables: str) -> list[list[str]]:
        outputs = []
        for mode in ("sync", "async"):
            done = subprocess.run(
                [sys.executable, "-W", ALLOW_FORK, "-c", PRELUDE + textwrap.dedent(code)],
                env={**os.environ, "SOTTO_MODE": mode, **variables},
                capture_output=True,
                text=True,
                timeout=120,
            )
            self.assertEqual((mode, done.returncode, done.stderr), (mode, 0, ""))
            outputs.append(done.stdout.splitlines())
        return outputs

    def expect(self, code: str, **counts: int) -> None:
        for lines in self.run_in_both_modes(code):
            self.assertEqual(len(lines), sum(counts.values()))
            for name, count in counts.items():
                self.assertEqual(
                    [line for line in lines if f" {name} " in line], numbered(name, count)
                )

    def test_two_python_threads_and_a_cpp_thread(self) -> None:
        code = """
            threads = [threading.Thread(target=bridge.work, args=(name, 500)) for name in "ab"]
            for each in threads: each.start()
            bridge.work("native", 500, True)
            for each in threads: each.join()
        """
        self.expect(code, a=500, b=500, native=500)

    def test_a_flood_while_the_gil_is_held_and_then_exit(self) -> None:
        self.expect("bridge.work('flood', 30_000); sys.exit()", flood=30_000)

    def test_a_flood_past_the_capacity_is_counted(self) -> None:
        for lines in self.run_in_both_modes("bridge.work('x' * 1000, 10_000)"):
            reports = [int(line.split()[2]) for line in lines if line.startswith("sotto dropped")]
            self.assertGreater(sum(reports), 0)
            self.assertEqual(len(lines) - len(reports) + sum(reports), 10_000)

    def test_fork(self) -> None:
        code = """
            bridge.work("parent", 1000)
            if os.fork() == 0:
                bridge.work("child", 1000)
                sys.exit()
            os.wait()
        """
        self.expect(code, parent=1000, child=1000)

    def test_multiprocessing(self) -> None:
        code = """
            bridge.work("parent", 1000)
            sotto_logging.flush()
            context = multiprocessing.get_context("fork")
            children = [context.Process(target=bridge.work, args=(name, 1000)) for name in "ab"]
            for each in children: each.start()
            for each in children: each.join()
        """
        self.expect(code, parent=1000, a=1000, b=1000)

    def test_multiprocessing_to_a_file(self) -> None:
        code = """
            context = multiprocessing.get_context("fork")
            children = [context.Process(target=bridge.work, args=(name, 1000)) for name in "ab"]
            for each in children: each.start()
            for each in children: each.join()
        """
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "app.log")
            self.run_in_both_modes(code, SOTTO_FILE=str(log), SOTTO_FLUSH="error")
            self.assertEqual(len(log.read_text().splitlines()), 2 * 2 * 1000)

    def test_python_keeps_its_handler_of_sigint(self) -> None:
        code = """
            bridge.work("before", 1)
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                bridge.work("after", 1)
        """
        self.expect(code, before=1, after=1)

    def test_exit_while_a_daemon_thread_logs(self) -> None:
        code = """
            def busy():
                while True: bridge.work("daemon", 1)
            bridge.work("main", 100)
            threading.Thread(target=busy, daemon=True).start()
        """
        for lines in self.run_in_both_modes(code):
            self.assertEqual([line for line in lines if " main " in line], numbered("main", 100))


if __name__ == "__main__":
    unittest.main()

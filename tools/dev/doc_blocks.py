"""Reads the manual's pages and their fenced blocks, for the doc_*.py checks."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"(?P<notes>(?:^ *<!--(?:(?!-->).)*-->\s*)*)^ *```(?P<language>\S*)\n(?P<text>.*?)^ *```",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int  # of the first line of the text
    language: str
    text: str
    comments: str  # the HTML comments just before the block, which readers do not see

    def notes(self, name: str) -> list[str]:
        """The text of each comment of the form <!-- name: text -->."""
        return re.findall(rf"<!--\s*{name}:\s*(.*?)\s*-->", self.comments, re.DOTALL)


def chosen_pages() -> list[Path]:
    """The pages that the command line names, or else all of them."""
    named = [Path(name).resolve() for name in sys.argv[1:]]
    return named or [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def blocks_in(page: Path) -> list[Block]:
    text = page.read_text("utf-8")
    return [
        Block(page, text.count("\n", 0, m.start("text")) + 1, m["language"], m["text"], m["notes"])
        for m in BLOCK.finditer(text)
    ]

"""The state table in Mermaid. Running this puts it into the architecture page."""

import re
from pathlib import Path

from notegate.acceptor.table import TRANSITIONS
from notegate.acceptor.terms import State

DOCS = Path(__file__).parents[3] / "docs"
PAGE = DOCS / "architecture.md"


def current_page():
    arrows = [
        f"    {state} --> {target}: {trigger}\n"
        for state, row in TRANSITIONS.items()
        for trigger, target in row.items()
    ]
    block = f"```mermaid\nstateDiagram-v2\n    [*] --> {State.DISABLED}\n{''.join(arrows)}```"
    page, count = re.subn(r"```mermaid\n.*?```", block, PAGE.read_text(), flags=re.S)
    assert count == 1
    return page


if __name__ == "__main__":
    PAGE.write_text(current_page())

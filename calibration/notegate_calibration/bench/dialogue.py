"""What the bench says and asks in the terminal, and the record of it that the report shows."""

import shutil
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

from notegate.errors import NotegateError
from notegate.recognition.references import Finding
from notegate_kernels.jit import U8

T = TypeVar("T")

_NAME_COLUMNS = 18


class StepFailed(NotegateError):
    """A measurement failed or the person declined it. The step has changed nothing."""


@dataclass
class Section:
    """What one step measured."""

    title: str
    findings: list[Finding] = field(default_factory=list)
    pictures: dict[str, U8] = field(default_factory=dict)
    """RGB, by caption."""


class Dialogue:
    """With `yes`, every question gets its default answer."""

    def __init__(self, *, yes: bool) -> None:
        self.yes = yes
        self.sections: dict[str, Section] = {}
        """The last attempt at each step."""
        self.section = Section("")

    def begin(self, title: str) -> None:
        self.section = self.sections[title] = Section(title)
        print(f"\n== {title} ==", flush=True)

    def tell(self, text: str, indent: int = 0) -> None:
        print(_wrapped(" " * indent + text, indent), flush=True)

    def ask(self, question: str, default: str = "", hint: str = "") -> str:
        hint = hint or default
        prompt = _wrapped(f"{question} [{hint}]" if hint else question)
        if self.yes:
            print(prompt, flush=True)
            return default
        try:
            return input(f"{prompt} ").strip() or default
        except EOFError:
            print()
            raise NotegateError("no answer: run this in a terminal, or add --yes") from None

    def ask_for(self, question: str, parse: Callable[[str], T], default: str = "") -> T:
        """Ask until `parse` takes the answer."""
        while True:
            answer = self.ask(question, default)
            try:
                return parse(answer)
            except NotegateError as error:
                if self.yes:
                    raise
                self.tell(str(error))

    def pause(self, request: str) -> None:
        self.ask(request, hint="Enter")

    def confirm(self, question: str) -> bool:
        while (answer := self.ask(question, "y", "Y/n").lower()) not in ("y", "yes", "n", "no"):
            self.tell("Answer y or n.")
        return answer.startswith("y")

    def check(self, name: str, reading: str, well: bool = True, remedy: str = "") -> None:
        """Show one measurement with its pass or fail, and how to mend a fail."""
        self.section.findings.append(Finding(name, reading, bool(well), remedy))
        line = f"  {'pass' if well else 'FAIL'}  {name:<{_NAME_COLUMNS}} {reading}"
        print(_wrapped(line, _NAME_COLUMNS + 9), flush=True)
        if not well:
            self.tell(remedy, 8)

    def require(self, name: str, reading: str, well: bool, remedy: str) -> None:
        """A `check` without which the step cannot go on."""
        if not well:
            self.fail(name, reading, remedy)
        self.check(name, reading)

    def fail(self, name: str, reading: str, remedy: str) -> NoReturn:
        self.check(name, reading, False, remedy)
        raise self._failure()

    def conclude(self) -> None:
        """Raise `StepFailed` unless every check of this step has passed."""
        if self.failed:
            raise self._failure()

    @property
    def failed(self) -> str:
        """The names of this step's failed checks."""
        return ", ".join(one.name for one in self.section.findings if not one.well)

    def _failure(self) -> StepFailed:
        return StepFailed(f"{self.section.title} failed ({self.failed}) and changed nothing")

    def agree_to_save(self, what: str) -> None:
        self.conclude()
        if not self.confirm(f"Save {what}?"):
            raise StepFailed(f"{self.section.title} was not saved; the step changed nothing")


def _wrapped(text: str, indent: int = 0) -> str:
    width = min(max(shutil.get_terminal_size().columns, 60), 100) - 2
    return textwrap.fill(
        text, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )

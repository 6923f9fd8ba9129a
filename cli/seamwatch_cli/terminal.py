"""Output for people. Users' text is never read as markup."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(message: str) -> None:
    out.print(message, soft_wrap=True)


def complain(message: object) -> None:
    err.print(f"seamwatch: {message}", style="red", soft_wrap=True)


def progress_bars() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=err, transient=True, disable=not err.is_terminal, refresh_per_second=4)

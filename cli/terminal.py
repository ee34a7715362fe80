"""Standard error: notes, errors and the progress bar."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn
from rich.text import Text

from hashtagdb.spread.formatting import escape_control_characters


def escape_lines(text: str) -> str:
    """Users' text with anything that a terminal would act on spelt out. Line breaks stay."""
    return "\n".join(map(escape_control_characters, text.split("\n")))


def print_message(message: str, style: str = "dim") -> None:
    Console(stderr=True).print(Text(escape_lines(message), style=style), soft_wrap=True)


class ProgressBar:
    """Shown inside `with`, on a terminal only, and cleared afterwards."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._display = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )

    def __enter__(self) -> None:
        self._display.start()

    def __exit__(self, *_exception: object) -> None:
        self._clear_tasks()
        self._display.stop()

    def report(self, activity: str, done: float | None) -> None:
        """The `on_progress` callback of `connect`."""
        total = None if done is None else 1
        if [(task.description, task.total) for task in self._display.tasks] != [(activity, total)]:
            self._clear_tasks()
            self._display.add_task(activity, total=total)
        self._display.update(self._display.task_ids[0], completed=done)

    def _clear_tasks(self) -> None:
        for task in self._display.task_ids:
            self._display.remove_task(task)


bar = ProgressBar()

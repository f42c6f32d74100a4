"""Shows progress on standard error: a bar on a terminal, occasional lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bot.progress import Progress
from bot.terminal.render import printable

QUIET_SECONDS = 0.5
LINE_SECONDS = 5.0


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


_notices = _Notices()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    compiling = logging.getLogger("lm.compiled")
    compiling.setLevel(logging.INFO)
    compiling.addHandler(_notices)
    due = time.monotonic() + QUIET_SECONDS
    live: Any = None

    def show(text: str, fraction: float | None = None) -> None:
        nonlocal due, live
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + LINE_SECONDS
            print(
                printable(text if fraction is None else f"{fraction:.0%} {text}"), file=sys.stderr, flush=True
            )
            return
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        live = live or stack.enter_context(Live(console=Console(stderr=True), transient=True))
        live.update(
            Group(ProgressBar(1, fraction or 0, 40, pulse=fraction is None), Text("\n" + printable(text)))
        )

    with ExitStack() as stack:
        yield show

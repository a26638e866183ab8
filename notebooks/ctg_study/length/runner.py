"""How a chapter on length runs its model. Every such experiment writes its texts through this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sources import Source, find_source
from ctg_lib.errors import InputError
from ctg_lib.io.records import Item
from ctg_lib.methods import find_method
from ctg_lib.request import Request
from ctg_lib.runs import Run, run_all
from ctg_lib.writer import Writer
from ctg_study.shared.records import record_path

type Group = tuple[Mapping[str, Writer], Sequence[Request], Path]  # writers by name, requests and a folder


@dataclass(frozen=True)
class Runner:
    """A model, and the options that a chapter's parameters of the same names give it.

    `command` repeats the run, and goes into the header of each record.
    """

    model: str
    device: str = "auto"
    dtype: str = "auto"
    batch_size: int = 8
    seed: int = 0
    command: str = ""
    server: str = ""
    workers: int = 1

    def source(self) -> Source:
        """The model, here or at the server."""
        return find_source(self.model, self.device, self.dtype, self.server)

    def writer(self, method: str | Method, counter: str = "writer") -> Writer:
        """A writer that runs this very method, and never a server's substitute for it."""
        options = {"device": self.device, "dtype": self.dtype, "counter": counter, "server": self.server}
        writer = Writer(self.model, method=method, batch_size=self.batch_size, progress=False, **options)
        if writer.settings["method"] != repr(find_method(method)):  # its rows would bear the wrong name
            raise InputError("this server cannot continue an answer: choose methods such as plain and revise")
        return writer

    def write(self, groups: Iterable[Group]) -> list[dict[str, list[Item]]]:
        """Write what each writer's record in each folder lacks, and return each group's items by name.

        All the groups share one batch, since its last, long texts take most of a small run's time.
        """
        runs = [
            {name: Run(writer, requests, record_path(folder, name)) for name, writer in writers.items()}
            for writers, requests, folder in groups
        ]
        together = [run for group in runs for run in group.values()]
        items = iter(run_all(together, seed=self.seed, command=self.command, workers=self.workers))
        return [{name: next(items) for name in group} for group in runs]

"""Choosing where a model runs: in this process, or at a server."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ctg_lib.decoding.devices import choose_device, choose_dtype, device_type
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.scheduler import Predictor, Task, steps
from ctg_lib.errors import InputError

if TYPE_CHECKING:
    from ctg_lib.decoding.remote.server import Server


class LocalSource:
    """A model that runs in this process. It is loaded when the first request needs it."""

    continuation_error = ""  # a local model can always continue a half-written answer

    def __init__(self, model: str, device: str, dtype: str) -> None:
        device = choose_device(device)
        self.key = model, device, choose_dtype(dtype, device)
        self._model: LocalModel | None = None

    @property
    def settings(self) -> dict[str, str]:
        """Asking for int8 loads the model, since only that shows whether it runs in int8 or in float32."""
        name, device, dtype = self.key
        dtype = self.model_for(0).runner.dtype if dtype == "int8" else dtype
        return {"model": name, "device": device_type(device), "dtype": dtype}

    def __getstate__(self) -> dict[str, object]:
        """Pickle without the weights, since a Ray worker loads them itself."""
        return vars(self) | {"_model": None}

    def model_for(self, seed: int) -> LocalModel:
        self._model = self._model or load_model(*self.key)
        return self._model

    def steps[T](self, work: Iterable[tuple[Predictor, Task[T]]], batch_size: int) -> Iterator[list[T]]:
        """Run the tasks in shared forward passes of the one model."""
        predictors, tasks = zip(*work, strict=True)
        return steps(predictors[0], tasks, batch_size)


type Source = LocalSource | Server


def find_source(model: str, device: str = "auto", dtype: str = "auto", server: str = "") -> Source:
    """Check the settings and return the source that they name. Nothing is loaded or requested yet."""
    if not server:
        return LocalSource(model, device, dtype)
    if (device, dtype) != ("auto", "auto"):
        raise InputError("a server chooses its own device and dtype: leave them out")

    from ctg_lib.decoding.remote.server import Server

    return Server(server, model)

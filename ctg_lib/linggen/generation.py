"""Writing with a trained LingGen. There is no prompt: a text begins at the start token."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from pathlib import Path

from ctg_lib import defaults
from ctg_lib.decoding.devices import choose_device, device_type
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, steps
from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled, best_of_n, requests_per_batch
from ctg_lib.linggen.checkpoint import load_checkpoint, locate, weights_digest
from ctg_lib.linggen.lora import style_dtype
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import Attribute
from ctg_lib.text.attributes.names import check_names_and_numbers, conflicts, fractional_counts

_GUIDANCE = 1.0  # doubles the effect of the targets on the feedback's gains
_MAX_RANGE_WARNINGS = 5


class LingGen:
    """Writes short English texts that have the attributes you ask for. It takes no prompt.

    Get one from `LingGen.from_pretrained` or `train_linggen`.

    Attributes:
        attributes: The names of the attributes that can be set.
        settings: The digest of the `weights`, the `device` and the `dtype`, as run records store them.
    """

    def __init__(
        self, backend: LingGenBackend, settings: dict[str, str], extra: Mapping[str, Attribute] | None
    ) -> None:
        self.settings, self.attributes = settings, tuple(backend.linggen.scaler.names)
        self._scaler, self._model, self._extra = backend.linggen.scaler, backend, extra

    @classmethod
    def from_pretrained(
        cls,
        model: str | Path = defaults.STYLE_MODEL,
        *,
        device: str = "auto",
        dtype: str = "auto",
        extra: Mapping[str, Attribute] | None = None,
    ) -> "LingGen":
        """Load a shipped model, or one that you trained.

        Args:
            model: `"feedback"` (ours), `"published"` (the paper's method), or a training's folder.
            device: A PyTorch device such as `"cpu"` or `"cuda"`, or `"auto"` for the best available.
            dtype: `"int8"`, `"float32"`, or `"auto"` to choose between them for the device.
            extra: The functions that measure attributes you added in training, by name. Each maps a spaCy
                `Doc` to a number. A checkpoint does not store them.

        Raises:
            InputError: If the folder holds no complete checkpoint, or an option is unknown.
        """
        check_choice("dtype", dtype, ("auto", "int8", "float32"))
        folder, device = locate(model), choose_device(device)
        dtype, network = style_dtype(dtype, device), load_checkpoint(folder)
        runner = network.inference_runner(device, dtype, folder)
        settings = {"weights": weights_digest(folder), "device": device_type(device), "dtype": runner.dtype}
        return cls(LingGenBackend(network, runner, _GUIDANCE), settings, extra)

    def generate(
        self,
        *,
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        **targets: float,
    ) -> Styled:
        """Write one text with the given attributes.

        Args:
            candidates: How many texts to sample, up to 1,024. The one that measures closest to the targets
                is returned. The paper samples one.
            temperature: The sampling temperature. Lower is plainer, and 0 is greedy.
            seed: Seeds the sampling. Another seed gives another text.
            **targets: A value for one or more of `attributes`, in their own units, as in `total_words=20`.
                A value that is impossible or outside the training range gives a warning.

        Returns:
            The text, with its targets and the values that it achieved.

        Raises:
            InputError: If no target is set, a name is unknown, or a value is not a number.
        """
        return next(self.generate_each([targets], candidates=candidates, temperature=temperature, seed=seed))

    def generate_each(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        ids: Sequence[str] | None = None,
    ) -> Iterator[Styled]:
        """Write a text for each request, in batches, which is faster than calling `generate` for each.

        Args:
            requests: The targets of each text, as a mapping from attribute names to values.
            candidates: How many texts to sample for each request, up to 1,024.
            temperature: The sampling temperature. Lower is plainer, and 0 is greedy.
            seed: The batch's seed. A text's own seed follows from this and from its id.
            ids: A name for each request, so that its seed does not depend on its position in the batch.
                By default the requests are numbered from 1.

        Returns:
            An iterator over the results, in the order of the requests. Texts are written as it is read.

        Raises:
            InputError: If any request is invalid. All are checked before a text is written.
        """
        sampler, requests = Sampler(temperature), list(requests)
        text_sampler = TextSampler(self._model, self._model.linggen.architecture.max_tokens)

        def prepare(targets: dict[str, float], rng: random.Random, _id: str) -> Callable[[], Task[Sample]]:
            start = self._model.begin(self._scaler.z_scores(self._scaler.clip_targets(targets))[0])
            return lambda: text_sampler.sample(start, sampler, rng)

        tasks = best_of_n(prepare, requests, self._scaler, candidates, seed, ids, self._extra)
        for number, targets in enumerate(requests, start=1):
            check_targets(targets, self._scaler, f"text {number}: " if len(requests) > 1 else "")
        return chain.from_iterable(steps(self._model.predict, tasks, requests_per_batch(candidates)))


def check_targets(targets: Mapping[str, float], scaler: Scaler, label: str = "") -> None:
    """Refuse malformed targets, and warn of impossible or out-of-range ones. `label` begins each warning."""
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(f"set at least one attribute by name, such as {scaler.names[0]}")
    check_names_and_numbers(targets, scaler.names)
    ranges = dict(zip(scaler.names, zip(scaler.low, scaler.high, strict=True), strict=True))
    outside = [
        f"{name}={value:g} is outside the training range, {ranges[name][0]:g} to {ranges[name][1]:g}"
        for name, value in targets.items()
        if not ranges[name][0] <= value <= ranges[name][1]
    ]
    counts = list(compress(scaler.names, scaler.is_count))
    if len(outside) > _MAX_RANGE_WARNINGS + 1:  # a long text is out of range in most of its counts
        outside[_MAX_RANGE_WARNINGS:] = [
            f"{len(outside) - _MAX_RANGE_WARNINGS} more attributes are outside the training range"
        ]
    for problem in (*outside, *fractional_counts(targets, counts), *conflicts(targets)):
        warnings.warn(label + problem, stacklevel=4)

"""Writing with a trained LingGen."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any

from ctg_lib import defaults
from ctg_lib.decoding.devices import choose_device, device_type
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import steps
from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.best_of_n import Styled, requests_per_batch
from ctg_lib.linggen.checkpoint import holds_head, locate, weights_digest
from ctg_lib.linggen.lora import style_dtype
from ctg_lib.linggen.lora_generator import LoraGenerator
from ctg_lib.linggen.prompted.generator import PromptedGenerator
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import Attribute
from ctg_lib.text.attributes.names import check_names_and_numbers, conflicts, fractional_counts

_MAX_RANGE_WARNINGS = 5


class LingGen:
    """Writes short English texts that have the attributes you ask for.

    Get one from `LingGen.from_pretrained` or `train_linggen`.

    Attributes:
        attributes: The names of the attributes that can be set.
        settings: The digest of the `weights`, the `device`, the `dtype` and any settings of decoding,
            as run records store them.
    """

    def __init__(self, generator: PromptedGenerator | LoraGenerator, settings: dict[str, Any]) -> None:
        self.settings, self.attributes, self._generator = settings, tuple(generator.scaler.names), generator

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
            model: `"chat"` (ours, which takes a prompt), `"published"` (the paper's method, which takes no
                prompt), `"feedback"` (that with our feedback), or a training's folder.
            device: A PyTorch device such as `"cpu"` or `"cuda"`, or `"auto"` for the best available.
            dtype: `"int8"`, `"float32"`, or `"auto"` to choose between them for the device.
            extra: The functions that measure attributes you added in training, by name. Each maps a spaCy
                `Doc` to a number. A checkpoint does not store them.

        Raises:
            InputError: If the folder holds no complete checkpoint, or an option is unknown.
        """
        check_choice("dtype", dtype, ("auto", "int8", "float32"))
        folder, device = locate(model), choose_device(device)
        kind = PromptedGenerator if holds_head(folder) else LoraGenerator
        generator = kind(folder, device, style_dtype(dtype, device), extra)
        hardware = {"device": device_type(device), "dtype": generator.model.runner.dtype}
        return cls(generator, {"weights": weights_digest(folder), **hardware, **generator.settings})

    def generate(
        self,
        prompt: str = "",
        *,
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        **targets: float,
    ) -> Styled:
        """Write one text with the given attributes.

        Args:
            prompt: What to write, as in `"Describe a harbour."`. Without one, the model picks a topic.
            candidates: How many texts to sample, up to 1,024. They are measured, and the best is returned.
                The paper samples one.
            temperature: The sampling temperature. Lower is plainer, and 0 is greedy.
            seed: Seeds the sampling. Another seed gives another text.
            **targets: A value for one or more of `attributes`, in their own units, as in `total_words=20`.
                A value that is impossible or outside the training range gives a warning.

        Returns:
            The text, with its targets and the values that it achieved.

        Raises:
            InputError: If no target is set, a name is unknown, a value is not a number, or there is a
                prompt for a model that takes none.
        """
        options: dict[str, Any] = {"candidates": candidates, "temperature": temperature, "seed": seed}
        return next(self.generate_each([targets], prompts=[prompt], **options))

    def generate_each(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        prompts: Sequence[str] | str = "",
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        ids: Sequence[str] | None = None,
    ) -> Iterator[Styled]:
        """Write a text for each request, in batches, which is faster than calling `generate` for each.

        Args:
            requests: The targets of each text, as a mapping from attribute names to values.
            prompts: A prompt for each request, or one for all of them.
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
        prompts = [prompts] * len(requests) if isinstance(prompts, str) else list(prompts)
        if len(prompts) != len(requests) or not all(isinstance(prompt, str) for prompt in prompts):
            raise InputError(f"give one prompt, or one for each of the {len(requests)} requests, as strings")
        generator = self._generator
        tasks = generator.tasks(requests, prompts, sampler, candidates, seed, ids)
        for number, targets in enumerate(requests, start=1):
            check_targets(targets, generator.scaler, f"text {number}: " if len(requests) > 1 else "")
        return chain.from_iterable(steps(generator.model.predict, tasks, requests_per_batch(candidates)))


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

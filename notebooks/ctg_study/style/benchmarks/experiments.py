"""LingGen, its variants and its baselines on one study's requests."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from ctg_lib.errors import check_choice
from ctg_lib.linggen.config import PRESETS, TrainingConfig
from ctg_lib.linggen.generation import LingGen
from ctg_lib.linggen.training import train
from ctg_lib.parallel import parallel_map
from ctg_study.style.baselines.job import StyleMethod
from ctg_study.style.baselines.prefixed import FineTuned
from ctg_study.style.baselines.registry import STYLE_BASELINES, StyleBaseline, find_baseline
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.baselines.uncontrolled import Reference
from ctg_study.style.benchmarks.tables import LABELS, TRIVIAL, label
from ctg_study.style.benchmarks.training_records import record_curve
from ctg_study.style.experiments import ControlStudy, System
from ctg_study.style.results import SystemResults

_SHIPPED = ("feedback", "published")  # the shipped models that share the baselines' base model and corpus
_OURS = ("linggen", "ours", *_SHIPPED)


@dataclass(frozen=True)
class StyleBenchmark:
    """Runs methods by name in a study, after training whatever they need. Every run resumes."""

    study: ControlStudy
    resources: BaselineResources
    candidates: int
    temperature: float
    timed: int = 0  # requests to time each method on

    def compare(self, methods: Sequence[str]) -> dict[str, SystemResults]:
        """Run each method, and return its results by label. Every name is checked before any is run."""
        for name in (name for name in methods if ":" not in name and "@" not in name):
            check_choice("method", name, [*STYLE_BASELINES, *_OURS])
        baselines = {name: find_baseline(name) for name in methods if name not in _OURS}
        results = {}
        for name in methods:
            if name in _SHIPPED:
                own = self._run(name, LingGen.from_pretrained(name))
            elif name in _OURS:
                own = self._run_trained(self._trainer()(name, self._config(name)))
            else:
                method = Reference(self.study.texts) if name == "reference" else baselines[name]
                own = self._run_baseline(name, method)
            results[label(name, self.candidates)] = own
        return results

    def trivial_baselines(self, results: Mapping[str, SystemResults]) -> dict[str, SystemResults]:
        """Return the results of one typical text and of the lookup, and run whichever `results` lacks.

        Neither samples, so their records here serve every temperature and number of candidates.
        """
        fixed = replace(self, candidates=1, temperature=0, timed=0)
        return {
            label(name): results.get(label(name))
            or fixed._run_baseline(f"trivial-{name}", find_baseline(name))
            for name in TRIVIAL
        }

    def ablate(self, configs: Mapping[str, TrainingConfig], workers: int = 1) -> dict[str, SystemResults]:
        """Train a LingGen with each configuration, run it, and return its results by name."""
        trainer, gpus = self._trainer(), int(self.resources.device == "cuda")
        folders = parallel_map(lambda pair: trainer(*pair), configs.items(), workers, gpus)
        untimed = replace(self, timed=0)
        return {folder.name: untimed._run_trained(folder) for folder in folders}

    def _config(self, name: str) -> TrainingConfig:
        """The shared configuration, to which "ours" adds feedback and sparse masks."""
        if name == "linggen":
            return self.resources.config
        with_feedback = replace(self.resources.architecture, feedback=True)
        return replace(self.resources.config, architecture=with_feedback, masking=PRESETS["feedback"].masking)

    def _trainer(self) -> Callable[[str, TrainingConfig], Path]:
        """A function that trains a LingGen. It holds no loaded model, so a worker can be sent it."""
        splits, mixed = (self.resources.training, self.resources.validation), self.resources.mixed_precision
        home = self.resources.folder.resolve()

        def trained(name: str, config: TrainingConfig) -> Path:
            train(*splits, home / name, config, mixed_precision=mixed, progress=False)
            return home / name

        return trained

    def _run_trained(self, model: Path) -> SystemResults:
        record_curve(self.study, model.name, model)
        return self._run(model.name, LingGen.from_pretrained(model))

    def _run_baseline(self, name: str, method: StyleMethod) -> SystemResults:
        if isinstance(method, FineTuned):
            record_curve(self.study, name, method.trained(self.resources))
        return self._run(name, StyleBaseline(method, self.resources))

    def _run(self, name: str, system: System) -> SystemResults:
        record = f"{name}-{self.candidates}".replace("/", "_")  # a setting may name a model
        self.study.run(record, system, self.candidates, self.temperature)
        if self.timed and not getattr(system, "quotes", False):
            self.study.time(record, system, self.candidates, self.temperature, self.timed)
        return SystemResults(self.study.folder, record)


def load_methods(folder: Path, settings: bool = True) -> dict[str, SystemResults]:
    """Each method's record in a folder, in the book's order. Its label may leave out its `settings`."""
    records = {path.stem: path.stem.rpartition("-") for path in sorted(folder.glob("*-[0-9]*.jsonl"))}
    return {
        label(method if settings else name, int(candidates)): SystemResults(folder, stem)
        for name in LABELS
        for stem, (method, _, candidates) in records.items()
        if method.partition("@")[0] == name
    }


def on_same_requests(system: SystemResults, other: SystemResults) -> SystemResults:
    """A copy of a system's results that keeps only the requests which the other answered too."""
    shared, kept = system.rows.id.isin(other.rows.id), copy(system)
    kept.rows, kept.targets, kept.achieved = (
        system.rows[shared],
        system.targets[shared],
        system.achieved[shared],
    )
    kept.references = system.references[system.references.index.isin(kept.rows.reference)]
    return kept

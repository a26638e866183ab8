"""LingGen without each of its parts: the configurations of the paper's Tables 10 to 12, and two of ours."""

from dataclasses import replace
from pathlib import Path

from ctg_lib.errors import check_choice
from ctg_lib.linggen.config import INJECTIONS, TrainingConfig
from ctg_lib.linggen.masking import STRATEGIES, Masking
from ctg_study.style.results import SystemResults

STUDIES = ("masking", "injection", "family", "feedback", "seeds")


def ablation_configs(study: str, config: TrainingConfig, other_base: str) -> dict[str, TrainingConfig]:
    """A study's variants of the published `config`. One that studies share has the same name in each."""
    check_choice("ablation", study, STUDIES)

    def variant(strategy: str = "pareto", **architecture: object) -> TrainingConfig:
        changed = replace(config.architecture, **architecture)  # type: ignore[arg-type]
        return replace(config, architecture=changed, masking=Masking(strategy))

    return {
        "masking": {f"bos-{strategy}": variant(strategy) for strategy in STRATEGIES},
        "injection": {
            f"{injection}-{strategy}": variant(strategy, injection=injection)
            for strategy in ("pareto", "none")
            for injection in INJECTIONS
        },
        "family": {f"other-{name}": variant(name, base=other_base) for name in ("pareto", "none", "fixed")},
        "feedback": {"bos-pareto": variant(), "feedback-pareto": variant(feedback=True)},
        "seeds": {"bos-pareto": variant()}
        | {f"bos-pareto-again-{n}": replace(variant(), seed=config.seed + n) for n in (1, 2)},
    }[study]


def load_ablation(folder: Path, study: str) -> dict[str, SystemResults]:
    """Load a finished study's records, of one candidate each."""
    return {
        name: SystemResults(folder, f"{name}-1") for name in ablation_configs(study, TrainingConfig(), "")
    }

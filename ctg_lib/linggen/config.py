"""The model and training configurations, and their presets. Checkpoints store these fields by name."""

from dataclasses import dataclass, field, replace

from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.linggen.encoder import HEADS
from ctg_lib.linggen.masking import Masking

INJECTIONS = ("bos", "inputs", "outputs", "logits")


@dataclass(frozen=True)
class ModelConfig:
    """The model's architecture.

    Attributes:
        base: A causal model's Hugging Face id or folder.
        injection: Where the attribute vector is added: to the start token's embedding ("bos"), to every
            embedding ("inputs"), to every final hidden state ("outputs"), or to the "logits".
        feedback: Whether to add our feedback network.
        encoder_width: The attribute encoder's hidden size.
        lora_rank: The rank of the LoRA adapter.
        lora_alpha: LoRA's scaling factor.
        lora_targets: The layers to adapt: "all-linear", or None for peft's choice.
        max_tokens: The most tokens that a text may have.
    """

    base: str = "distilbert/distilgpt2"
    injection: str = "bos"
    feedback: bool = False
    encoder_width: int = 200
    lora_rank: int = 16
    lora_alpha: int = 32
    lora_targets: str | None = "all-linear"
    max_tokens: int = 100

    def __post_init__(self) -> None:
        check_choice("injection", self.injection, INJECTIONS)
        for name in ("encoder_width", "lora_rank", "lora_alpha", "max_tokens"):
            check_whole(name, getattr(self, name))
        if self.encoder_width % HEADS:
            raise InputError(
                f"encoder_width must be a multiple of the {HEADS} heads, not {self.encoder_width}"
            )
        if not isinstance(self.feedback, bool):
            raise InputError(f"feedback must be True or False, not {self.feedback!r}")


@dataclass(frozen=True)
class TrainingConfig:
    """How a model is trained. The learning rate decays to zero at `epochs` or `minutes`, if that is sooner.

    Attributes:
        architecture: The model to train.
        masking: Which attributes each training sample shows.
        epochs: The most passes over the texts.
        minutes: The most time to train for, or None for no limit.
        batch_size: Texts in each step.
        learning_rate: AdamW's peak learning rate.
        validate_every: Steps between validations. The training is saved at each.
        shortlist: Tokens in the sampled softmax, or None to score the whole vocabulary at every step.
        seed: Seeds the first weights, the order of the texts and the masks.
    """

    architecture: ModelConfig = field(default_factory=ModelConfig)
    masking: Masking = field(default_factory=Masking)
    epochs: int = 3
    minutes: float | None = None
    batch_size: int = 16
    learning_rate: float = 1e-3
    validate_every: int = 200
    shortlist: int | None = 4000
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "validate_every"):
            check_whole(name, getattr(self, name))
        if self.shortlist is not None:
            check_whole("shortlist", self.shortlist)
        check_whole("seed", self.seed, minimum=0)
        if self.learning_rate <= 0 or (self.minutes is not None and self.minutes <= 0):
            raise InputError("learning_rate and minutes must be above 0")


PRESETS = {
    # The paper's own settings. It gives no learning rate or LoRA targets.
    "paper": TrainingConfig(
        ModelConfig("facebook/opt-350m", lora_rank=64, lora_alpha=128, lora_targets=None),
        batch_size=140,
        learning_rate=2e-4,
        validate_every=2000,
        shortlist=None,
    ),
    "published": TrainingConfig(),  # its method, at a laptop's size
    "feedback": TrainingConfig(ModelConfig(feedback=True), Masking(sparse_share=0.4)),
}


def preset_config(name: str, base: str | None, minutes: float | None, epochs: int | None) -> TrainingConfig:
    """The named preset, with another base model or budget. None keeps the preset's own."""
    check_choice("preset", name, PRESETS)
    config = PRESETS[name]
    architecture = replace(config.architecture, base=base or config.architecture.base)
    return replace(
        config, architecture=architecture, minutes=minutes, epochs=config.epochs if epochs is None else epochs
    )

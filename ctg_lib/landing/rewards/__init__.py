"""The rewards that landing maximises. `REWARDS` is the default list, and each applies only where it can."""

from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.content import Coverage, Echo
from ctg_lib.landing.rewards.copying import Copying
from ctg_lib.landing.rewards.fluency import Cohesion, Fluency
from ctg_lib.landing.rewards.form import Form
from ctg_lib.landing.rewards.length import Characters, Ending, Length
from ctg_lib.landing.rewards.phrases import Phrases
from ctg_lib.landing.rewards.repetition import Repetition
from ctg_lib.landing.rewards.source import Source
from ctg_lib.landing.rewards.style import Style

REWARDS: tuple[Reward, ...] = (
    Length(),
    Characters(),
    Phrases(),
    Style(),
    Ending(),
    Form(),
    Fluency(),
    Cohesion(),
    Repetition(),
    Coverage(),
    Echo(),
    Source(),
    Copying(),
)

"""Few-shot answers, written for this project, that show a small model how to count."""

from itertools import accumulate

_ANSWERS = {
    "Why do onions make us cry?": (
        "Cutting an onion breaks its cells and frees a gas that stings the eyes.",
        "Tears come to wash it away before it does any harm.",
    ),
    "How do bees make honey?": (
        "Worker bees sip nectar from flowers and carry it home in a second stomach.",
        "They pass it from mouth to mouth, adding enzymes that split its sugars.",
        "Then they spread it in wax cells and fan it with their wings until it is thick enough to keep.",
        "A full cell is capped with fresh wax, and the honey inside can last for years without spoiling.",
        "The colony lives on this store through the winter, when there are no flowers to visit.",
        "One bee makes less than a spoonful in her whole life, so a single jar stands for millions of trips.",
        "Keepers take only what the hive can spare, and leave the rest to see the bees through to spring.",
        "Its colour and taste depend on which plants were in bloom at the time.",
    ),
}
_USUAL_WORDS = 40


def example_answers(interval: int = 1) -> dict[str, str]:
    """Two answers by their questions. The second shows two markers at any interval up to 64."""
    enough = max(_USUAL_WORDS, 2 * interval)
    answers = {}
    for question, sentences in _ANSWERS.items():
        texts = list(accumulate(sentences, "{} {}".format))
        answers[question] = next((text for text in texts if len(text.split()) >= enough), texts[-1])
    return answers

"""The prompt templates, in English and Chinese. The paper does not print its own, so we wrote these."""

from collections.abc import Mapping
from dataclasses import dataclass

from ctg_lib.text.language import is_chinese
from ctg_lib.text.targets import Target


@dataclass(frozen=True)
class PromptTemplates:
    """The templates of one language. In each, {length} is the target as a phrase, and {aim} a number."""

    chinese: bool
    answer: str
    counters: Mapping[str, str]  # how each form of marker is explained
    plan: str
    plan_examples: tuple[tuple[str, int, str], ...]  # a prompt, a length and its plan
    follow: str
    draft: str
    analyse: str
    again: str  # of the model's own draft
    rewrite: str  # of a user's text
    revise: str
    changes: tuple[str, str]  # for a text that is too short, and too long
    faults: tuple[str, str]  # likewise
    anything: str  # a prompt that any prose answers

    def fill(self, template: str, target: Target, **fields: object) -> str:
        """Fill in a template for this target."""
        return template.format(length=target.phrase(self.chinese), aim=target.aim, **fields)

    def describe_miss(self, template: str, target: Target, words: int) -> str:
        """Fill in a template that tells the model how a text of so many `words` misses the target."""
        is_long = words > target.aim
        return self.fill(
            template, target, words=words, change=self.changes[is_long], fault=self.faults[is_long]
        )


_WRITTEN = "A counter inserts the number of words written so far, in square brackets."
ENGLISH = PromptTemplates(
    chinese=False,
    answer="Answer in {length}.",
    counters={
        "words": _WRITTEN,
        "number": _WRITTEN,
        "remaining": "A counter inserts the number of words still to write, in square brackets.",
    },
    plan="Do not answer yet. Plan an answer of {aim} words: list its parts, and give each its words.",
    plan_examples=(
        (
            "Write a story about a lost glove.",
            330,
            "1. A girl drops her glove on the ferry (80 words)\n2. It passes from hand to hand (150 words)\n"
            "3. She finds it on a snowman (100 words)",
        ),
        (
            "Why does ice float?",
            23,
            "1. Water expands as it freezes (14 words)\n2. So ice is less dense (9 words)",
        ),
        (
            "Should towns ban cars from their centres?",
            95,
            "1. The case for clean air and safe streets (35 words)\n"
            "2. What shops and drivers lose (30 words)\n"
            "3. What towns that tried it found (20 words)\n4. A verdict (10 words)",
        ),
    ),
    follow="Write in plain prose, and cover these points: {plan}.",
    draft="Aim for about {aim} words. A good answer matters more than its length.",
    analyse="That text has {words} words, and it must have {length}. Say briefly what to {change}.",
    again="Answer again, in {length}, and keep your points.",
    rewrite="Rewrite the text in {length}, and keep its content. Give only the new text.",
    revise="That answer has {words} words, which is too {fault}. Rewrite it in {length}.",
    changes=("add", "cut"),
    faults=("short", "long"),
    anything="Write a few sentences.",
)

_WRITTEN_CHINESE = "计数器会在方括号里插入已写的字数。"
CHINESE = PromptTemplates(
    chinese=True,
    answer="请用{length}回答。",
    counters={
        "words": _WRITTEN_CHINESE,
        "number": _WRITTEN_CHINESE,
        "remaining": "计数器会在方括号里插入还要写的字数。",
    },
    plan="先不要回答。请为一篇{aim}字的回答列出提纲，并给每一部分分配字数。",
    plan_examples=(
        (
            "写一个关于丢手套的故事。",
            330,
            "1. 女孩把手套落在渡船上（80字）\n2. 手套几经转手（150字）\n3. 她在雪人身上找到它（100字）",
        ),
        ("冰为什么浮在水上？", 45, "1. 水结冰时体积变大（25字）\n2. 所以冰的密度较小（20字）"),
    ),
    follow="请写成连贯的文字，依次写到这几点：{plan}。",
    draft="篇幅大约{aim}字，内容比字数更重要。",
    analyse="这段文字有{words}字，而要求是{length}。请简要说明应当{change}什么。",
    again="请用{length}重新回答，保留要点。",
    rewrite="请把这段文字改写成{length}，保留原意。只给出改写后的文字。",
    revise="这个回答有{words}字，太{fault}了。请改写成{length}。",
    changes=("补充", "删去"),
    faults=("短", "长"),
    anything="请写几句话。",
)


def templates_for(prompt: str) -> PromptTemplates:
    """The templates in the prompt's language."""
    return CHINESE if is_chinese(prompt) else ENGLISH


def plain_message(prompt: str, target: Target) -> str:
    """The prompt, followed by one sentence that states the length."""
    words = templates_for(prompt)
    return f"{prompt}\n\n{words.fill(words.answer, target)}"


def in_characters(message: str) -> str:
    """A message with "words" changed to "characters". Chinese has one word for both."""
    return message.replace(" word", " character")

"""Landing's prompt templates, in English and Chinese."""

from dataclasses import dataclass

from ctg_lib.text.language import is_chinese


@dataclass(frozen=True)
class LandingTemplates:
    """The templates of one language. Each pair is indexed by the yes or no that its comment asks for."""

    cues: tuple[tuple[str, ...], tuple[str, ...]]  # how a last sentence opens; is it a story's?
    questions: tuple[str, str]  # that ask for it; is it a story's?
    brevity: tuple[str, str]  # is there little room?
    outline: str
    beginning: str
    continuations: tuple[str, str]  # is it the last section?
    topic: str


_ENGLISH = LandingTemplates(
    cues=(("Overall,", "In short,", "Ultimately,"), ("In the end,", "From that day on,")),
    questions=("What is the conclusion?", "How did it end?"),
    brevity=(" Answer in one sentence.", " Answer in one short sentence."),
    outline="Do not write it yet. Plan it as a numbered list of {sections} parts, one line each.",
    beginning="Write only the beginning.{topic} Write three paragraphs of plain prose.",
    continuations=(
        "Continue from there, and do not end it yet.{topic} Write three paragraphs of plain prose. "
        "Do not repeat anything.",
        "Continue from there, and bring it to its end.{topic} Write three paragraphs of plain prose. "
        "Do not repeat anything.",
    ),
    topic=" It is about: {point}.",
)
_CHINESE = LandingTemplates(
    cues=(("总之，", "因此，"), ("最后，", "从此，")),
    questions=("结论是什么？", "结局是什么？"),
    brevity=("请用一句话回答。", "请用一句简短的话回答。"),
    outline="先不要写正文。请列出{sections}个部分的提纲，每部分一行，并编上序号。",
    beginning="只写开头。{topic}请写三段连贯的文字。",
    continuations=(
        "请接着写，先不要结尾。{topic}请写三段连贯的文字，不要重复。",
        "请接着写，一直写到结尾。{topic}请写三段连贯的文字，不要重复。",
    ),
    topic="内容是：{point}。",
)

TEMPLATES = _ENGLISH, _CHINESE


def landing_templates_for(prompt: str) -> LandingTemplates:
    return _CHINESE if is_chinese(prompt) else _ENGLISH

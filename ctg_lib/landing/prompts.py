"""What landing tells the model: the length, in the prompt's own language, and the plan of a long text."""

from dataclasses import dataclass

from ctg_lib.text.language import is_chinese, language_of

_WORDS_IN_A_SENTENCE = 18
_SHORTEST_SENTENCE = 6
# An instruction in English would get an answer in English, so other languages get only this word.
WORDS = {
    "ar": "كلمة",
    "cs": "slov",
    "de": "Wörter",
    "en": "words",
    "es": "palabras",
    "fr": "mots",
    "it": "parole",
    "ja": "字",
    "ko": "단어",
    "nl": "woorden",
    "pt": "palavras",
    "ru": "слов",
    "zh": "字",
}


@dataclass(frozen=True)
class LandingTemplates:
    """The templates of a long text, in one language."""

    outline: str
    follow_outline: str


_ENGLISH = LandingTemplates(
    outline="Do not write it yet. Plan it as a numbered list of {sections} short headings, from the "
    "beginning to the end. Write only the list.",
    follow_outline="Write it in full, in paragraphs of prose, under these headings:\n{headings}",
)
_CHINESE = LandingTemplates(
    outline="先不要写正文。请从开头到结尾列出{sections}个小标题，每个一行，并编上序号。",
    follow_outline="请按以下小标题写出全文：\n{headings}",
)
ITEMS_QUESTION = 'How many list items does this request ask for? Answer 0 if it does not say.\n"{}"'
ITEMS_EXAMPLES = (
    ("Give me four ways to save water.", "4"),
    ("How do I change a bicycle tyre?", "0"),
    ("Write a list of things to pack for two nights away.", "0"),
    ("top ten sights in Rome", "10"),
    ("Invite my 12 cousins to a picnic on 5 May.", "0"),
)
ITEMS_INSTRUCTION = "Write a list of exactly {items} items, of about {words} words each."
KIND_QUESTION = 'What kind of text does this request ask for? Answer in one word.\n"{}"'
KIND_EXAMPLES = (
    ("Hi Tom, can you send the figures by Friday? Thanks, Ann\nAnswer this and say no.", "Reply"),
    ("The council voted on Monday to close the pool … the mayor said.\nWhat's the gist?", "Summary"),
    ("Put this into German.\nThe shop opens at nine … closed on Sundays.", "Translation"),
    ("Give me the key points of these minutes for my boss.\nPresent: Ann, Tom … met at noon.", "Summary"),
    ("Sale on 4 May, cakes, books … free parking.\nMake a poster from these notes.", "Poster"),
    ("Can I return it after a month?\nGoods may be returned … with a receipt.", "Answer"),
    ("tl;dr please\nOur new kettle boils in a minute … costs £40.", "Summary"),
    ("It was dark when I woke … and ran.\nWhat do you think of my opening?", "Feedback"),
)
TEMPLATES = (
    _ENGLISH,
    _CHINESE,
    WORDS,
    ITEMS_QUESTION,
    ITEMS_EXAMPLES,
    ITEMS_INSTRUCTION,
    KIND_QUESTION,
    KIND_EXAMPLES,
)


def landing_templates_for(prompt: str) -> LandingTemplates:
    return _CHINESE if is_chinese(prompt) else _ENGLISH


def length_instructions(prompt: str, words: int, is_limit: bool) -> list[str]:
    """Ways to ask for about so many words. The drafts take them in turn, so that their lengths differ."""
    language = language_of(prompt)
    if language not in WORDS:
        return [""]
    if language != "en":
        return [f"({'max. ' * is_limit}{words} {WORDS[language]})"]
    brief = f"Write it in {'at most' if is_limit else 'about'} {words} words."
    if is_limit or words < _SHORTEST_SENTENCE:
        return [brief]
    # A small model counts sentences better than words, but that wording can flatten a list.
    sentences = max(round(words / _WORDS_IN_A_SENTENCE), 1)
    return [f"Length: about {words} words, in {sentences} sentence{'s' * (sentences > 1)}.", brief]

import pytest

from ctg_lib import InputError, count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 0),
        ("She's my sister-in-law.", 3),
        ("She’s my sister-in-law.", 3),
        ("Pay $1,250.50 by 9:30.", 4),
        ("The rain—cold and steady—fell.", 6),
        ("The rain — cold and steady — fell.", 6),
        ("The rain--cold--fell...again", 5),
        ("pages 10–20", 2),
        ("Nice work 🎉 !", 2),
        ("ℹ️ 1️⃣ 👩‍🔬 go", 1),
        ("## Plan\n- buy milk\n- call home", 5),
        ("1. Wake up\r\n2) Go\r> 3. Eat", 4),
        ("- [x] done\n---\n| a | b |", 3),
        ("```python\nprint\n```", 1),
        ("See [the docs](https://example.org/a_(b)) now", 4),
        ("It was 1984. Then **it** ended", 6),
        ("42.", 1),
        ("### 1. Wake\n**2. Eat**\n- 3. Go\n**4.** Rest", 4),
        ("我喜欢 Python 编程。", 6),
        ("コーヒーを飲む", 7),
        ("나는 학교에 간다", 3),
        ("cafe\u0301\u00a0au lait", 3),
        ("यह एक परीक्षा है।", 4),
    ],
)
def test_counts_as_a_writer_does(text, words):
    assert count(text) == words


def test_other_counters():
    assert count("## Plan\n- buy milk\n- call home", "whitespace") == 8
    assert count("She's my sister-in-law.", "ifeval") == 6


def test_misspelt_counter_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'whitespace'"):
        count("", "whitspace")

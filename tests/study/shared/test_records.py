import pytest

from ctg_lib.io.records import read_record
from ctg_study.shared.records import fill_record


def fill(path, tasks, fails_at=None):
    """The record's items, and the inputs that had to be computed."""
    computed = []

    def squares(missing):
        for number in missing:
            if number == fails_at:
                raise KeyboardInterrupt
            computed.append(number)
            yield {"square": number**2}

    return fill_record(path, {}, "", tasks, squares), computed


@pytest.mark.parametrize("key", [lambda number: {"id": number}, lambda _: {}], ids=["by key", "by order"])
def test_an_interrupted_record_gets_only_what_it_lacks(tmp_path, key):
    path, tasks = tmp_path / "squares.jsonl", [(key(number), number) for number in (1, 2, 3)]
    with pytest.raises(KeyboardInterrupt):
        fill(path, tasks, fails_at=2)
    items, computed = fill(path, tasks)
    assert computed == [2, 3]
    assert items == read_record(path).items == [key(number) | {"square": number**2} for number in (1, 2, 3)]
    assert fill_record(path, {}, "", tasks, compute=None) == items


def test_an_item_is_done_only_if_every_field_of_its_key_agrees(tmp_path):
    fill(tmp_path / "r", [({"id": "a", "digest": "old"}, 1), ({"id": "b", "digest": "new"}, 2)])
    _, computed = fill(tmp_path / "r", [({"id": "b", "digest": "new"}, 2), ({"id": "a", "digest": "new"}, 3)])
    assert computed == [3]

import pandas as pd
import pytest

from ctg_lib import InputError
from ctg_study.shared import rating_sheets

TEXTS = {"sound": ["One cat.", "=1+1", "Two, “cats”.", "Unshared."], "broken": ["cat one", "-2", "cats two"]}


@pytest.fixture
def key():
    rows = {
        name: pd.DataFrame({"id": list("abcd")[: len(texts)], "text": texts}) for name, texts in TEXTS.items()
    }
    return rating_sheets.sheet_key(rows)


def write_sheet(key, folder):
    return rating_sheets.write_sheet(key[["code", "text"]], ["fluency"], folder)


def filled(key, path, ratings):
    sheet = pd.read_csv(write_sheet(key, path.parent))
    sheet.assign(fluency=sheet.code.map(key.set_index("code").system).map(ratings)).to_csv(path, index=False)
    return path


def test_a_sheet_is_blind_inert_and_never_overwritten(key, tmp_path):
    sheet = pd.read_csv(path := write_sheet(key, tmp_path))
    assert list(sheet) == ["code", "text", "fluency"]
    assert set(sheet.text) == {f"“{text}”" for texts in TEXTS.values() for text in texts[:3]}
    path.write_text("an hour's work")
    assert write_sheet(key, tmp_path) == path != write_sheet(key[1:], tmp_path)
    assert path.read_text() == "an hour's work"


def test_means_and_agreement(key, tmp_path):
    given = {"a": {"sound": 5, "broken": 2}, "b": {"sound": "5.0", "broken": 2}, "c": {"sound": 2}}
    ratings = rating_sheets.read_sheets(
        [filled(key, tmp_path / f"{name}.csv", own) for name, own in given.items()], key
    )
    assert rating_sheets.fluency_means(ratings, key).Fluency.to_dict() == {
        "broken": "2.00 [2.00, 2.00]",
        "sound": "4.00 [4.00, 4.00]",
    }
    table = rating_sheets.agreement(ratings)
    assert list(table.n) == [6, 3, 3]
    assert [cell.split()[0] for cell in table["Cohen's kappa"]] == ["1.00", "0.00", "0.00"]


def test_kappa_of_a_known_table():
    first, second = pd.Series([1] * 25 + [2] * 25), pd.Series([1] * 20 + [2] * 5 + [1] * 10 + [2] * 15)
    assert rating_sheets.kappa(first, second).value == pytest.approx(0.4)


@pytest.mark.parametrize("rating", [6, 3.5, "good"])
def test_a_bad_rating_names_its_row(key, tmp_path, rating):
    with pytest.raises(InputError, match=r"a\.csv, row 2: fluency is"):
        rating_sheets.read_sheets([filled(key, tmp_path / "a.csv", dict.fromkeys(TEXTS, rating))], key)

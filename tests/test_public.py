import ctg_lib


def test_every_public_name_resolves():
    assert [getattr(ctg_lib, name).__name__ for name in ctg_lib.__all__] == ctg_lib.__all__

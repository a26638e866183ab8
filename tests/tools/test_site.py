"""The check that `make check` runs on the book finds each fault that it is meant to."""

import pytest

from tools.book.checking import BROWSER, site_faults

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")]

PAGES = {
    "a console error": "<script>missing()</script>",
    "a broken link: file": '<a href="gone.html">x</a>',
    "#nowhere": '<a href="sound.html#nowhere">x</a>',
    "a missing image": '<img src="gone.png">',
    "needs the network": '<script src="http://book.invalid/math.js"></script>',
    "raw TeX": r"<p>\(\frac{a}{b}\)</p>",
    "raw TeX: $x_1$": "<p>$x_1$</p>",
    "raw markup": "<p>{doc}`page`</p>",
    "a bad equation": "<mjx-merror>Undefined control sequence</mjx-merror>",
    "a progress bar": "<pre>40%|████      | 4/10</pre>",
    "a warning": "<pre>UserWarning: careful</pre>",
    "a machine's path": "<pre>saved to /home/someone/runs</pre>",
    "wider than a phone": '<div style="width: 600px">x</div>',
}
SOUND = r'<p id="top">It costs $5 or $6. <a href="#top">Up</a> <code>\frac</code> runs/tmp/x</p>'


def test_each_planted_fault_is_found_and_a_sound_page_passes(tmp_path):
    for name, body in [("sound", SOUND), *enumerate(PAGES.values())]:
        (tmp_path / f"{name}.html").write_text(f'<!doctype html><meta charset="utf-8">{body}', "utf-8")
    found = site_faults(tmp_path)
    assert found["sound.html"] == []
    assert [fault for index, fault in enumerate(PAGES) if fault not in str(found[f"{index}.html"])] == []

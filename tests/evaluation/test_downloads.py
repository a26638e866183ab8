import hashlib
import io
import tarfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from ctg_lib import InputError
from ctg_lib.cli import main
from ctg_lib.evaluation import downloads as data

CONTENT = b"a line of text\n" * 100
SUM = hashlib.sha256(CONTENT).hexdigest()


def archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in ("Int-Txt/a.txt", "Int-Txt/Int-Txt/a.txt"):
            member = tarfile.TarInfo(f"top/Texts-SeparatedByReadingLevel/{name}")
            member.size = len(CONTENT)
            tar.addfile(member, io.BytesIO(CONTENT))
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        bodies = {"/good": CONTENT, "/cut": CONTENT[:50], "/other": CONTENT.upper(), "/archive": archive()}
        if self.path not in bodies:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT if self.path == "/cut" else bodies[self.path])))
        self.end_headers()
        self.wfile.write(bodies[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes one file on a loopback server the whole list of data."""
    monkeypatch.setenv("CTG_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def publish(route, kind="sha256"):
            url = f"http://127.0.0.1:{server.server_port}/{route}"
            monkeypatch.setattr(data, "FILES", [data.DataFile("set/file", url, "CC0", **{kind: SUM})])

        yield publish
        server.shutdown()


def test_fetch_downloads_once_and_never_overwrites(publish, tmp_path):
    publish("good")
    assert main(["data", "fetch", "set"]) == 0
    assert data.data_path("set/file").read_bytes() == CONTENT
    publish("gone")
    assert main(["data", "fetch"]) == 0
    (tmp_path / "set/file").write_text("edited")
    assert main(["data", "fetch"]) == 2
    assert (tmp_path / "set/file").read_text() == "edited"


@pytest.mark.parametrize(
    ("route", "kind"),
    [("cut", "sha256"), ("other", "sha256"), ("gone", "sha256"), ("other", "content_sha256")],
)
def test_a_failed_download_leaves_nothing(publish, tmp_path, route, kind):
    publish(route, kind)
    with pytest.raises(InputError):
        list(data.fetch())
    assert not list(tmp_path.iterdir())


def test_an_archive_is_checked_by_its_articles(publish):
    publish("archive", "content_sha256")
    list(data.fetch())
    assert data.onestop_articles(data.data_path("set/file").read_bytes()) == {"Int-Txt/a.txt": CONTENT}


def test_a_misspelt_data_set(publish):
    publish("good")
    with pytest.raises(InputError, match="did you mean 'set'"):
        list(data.fetch(["sets"]))

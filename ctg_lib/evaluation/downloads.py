"""The data folder, and fetching public data sets into it. The project holds only their addresses and sums."""

import hashlib
import io
import json
import os
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from ctg_lib.errors import InputError, check_choice
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.cache import cache_folder

_TIMEOUT = 60


@dataclass(frozen=True)
class DataFile:
    """A file of a public data set.

    Attributes:
        file: Its path in the data folder, which begins with the data set's name.
        url: Where it is fetched from.
        licence: Its licence, which is shown on fetching.
        sha256: The checksum of its bytes.
        content_sha256: The checksum of an archive's articles, for when its bytes vary, as GitHub's do.
    """

    file: str
    url: str
    licence: str
    sha256: str | None = None
    content_sha256: str | None = None

    @property
    def data_set(self) -> str:
        return self.file.partition("/")[0]

    def matches(self, content: bytes) -> bool:
        """Whether these bytes have the file's checksum."""
        if self.sha256:
            return hashlib.sha256(content).hexdigest() == self.sha256
        try:
            return (
                hashlib.sha256(b"".join(onestop_articles(content).values())).hexdigest()
                == self.content_sha256
            )
        except (tarfile.TarError, EOFError):
            return False


FILES = [DataFile(**entry) for entry in json.loads(Path(__file__).with_name("data_files.json").read_bytes())]


def data_folder() -> Path:
    """Return the folder that data sets are fetched into."""
    return Path(os.environ.get("CTG_DATA_DIR") or cache_folder() / "data").expanduser()


def data_path(file: str) -> Path:
    """Return the path of a fetched file, or raise an error that says how to fetch it."""
    path = data_folder() / file
    if not path.is_file():
        raise InputError(
            f"{file} is not in the data folder: run ctg data fetch {file.partition('/')[0]}, "
            "or set CTG_DATA_DIR to a folder that holds it"
        )
    return path


def data_lines(file: str) -> list[str]:
    """Read a fetched file's lines."""
    with data_path(file).open(encoding="utf-8-sig", newline="") as lines:
        return list(lines)


def onestop_articles(archive: bytes) -> dict[str, bytes]:
    """Read OneStopEnglish's articles from its archive, keyed and sorted by "level/name"."""
    articles = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if path.match("Texts-SeparatedByReadingLevel/*/*.txt") and (file := tar.extractfile(member)):
                articles[f"{path.parent.name}/{path.name}"] = file.read()
    return dict(sorted(articles.items()))


def _download(file: DataFile) -> bytes:
    try:
        with urlopen(file.url, timeout=_TIMEOUT) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot fetch {file.url} ({error}): check the connection, and try again") from None
    if not file.matches(content):
        raise InputError(f"{file.url} arrived with the wrong checksum, and was discarded: try again")
    return content


def fetch(names: Sequence[str] = ()) -> Iterator[DataFile]:
    """Download what the named data sets, or all, still lack. Yields each file once it is in place."""
    for name in names:
        check_choice("data set", name, dict.fromkeys(file.data_set for file in FILES))
    for file in FILES:
        if names and file.data_set not in names:
            continue
        path = data_folder() / file.file
        if not path.exists():
            write_atomically(path, _download(file))
        elif not file.matches(path.read_bytes()):
            raise InputError(f"{path} differs from the published file: move it away, and fetch again")
        yield file

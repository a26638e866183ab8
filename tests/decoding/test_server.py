"""Against a real llama.cpp server."""

import shutil

import numpy as np
import pytest

from ctg_lib import Landing, MarkerGen, Markers, Writer, count
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import load_model
from ctg_lib.decoding.remote.server import Server
from ctg_lib.text.sentences import is_complete
from ctg_study.length.diagnosis.error_analysis import Diagnosis
from ctg_study.length.diagnosis.experiments import diagnose, short_examples
from ctg_study.length.runner import Runner
from tests.models import REAL_MODEL
from tools.llama_server import serving, write_gguf

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama.cpp"),
]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    write_gguf(REAL_MODEL, path := tmp_path_factory.mktemp("gguf") / "small.gguf")
    with serving(path, "--threads", "1", "--parallel", "4") as address:
        yield address


def test_the_served_model_predicts_as_the_local_one_does(tmp_path):
    write_gguf(REAL_MODEL, tmp_path / "exact.gguf", "F32")  # rounding moves a probability by a tenth or more
    exact, question = load_model(REAL_MODEL, "cpu", "float32"), ["What is the capital of France?"]

    def likeliest(model, text):
        [row] = model.predict([Context.start(model.encode_chat(question) + model.encode(text))])
        return model.decode([token := int(row.argmax())]), np.exp(row[token]), model.stop_probability(row)

    with serving(tmp_path / "exact.gguf", "--threads", "1") as address:
        served = Server(address, "small").model_for(0)
        for text in ("The capital of France is", "The capital of France is Paris."):
            assert likeliest(served, text)[1:] == pytest.approx(likeliest(exact, text)[1:], abs=0.02)
        assert likeliest(served, "The capital of France is")[0] == " Paris"


def test_markers_are_true_and_stay_out_of_the_text(url):
    result = Writer(server=url, method=Markers(2), progress=False).write("Why do cats purr?", 12)
    inserted = [marker for marker in result.markers if not marker.imitated]
    assert inserted
    assert all(marker.label == f"[{count(result.text[: marker.offset])} words]" for marker in inserted)
    assert "words]" not in result.text


def test_landing_streams_a_complete_text_of_the_length(url):
    text = "".join(Writer(server=url, method=Landing(forks=8)).stream("Why do cats purr?", "10-30"))
    assert 10 <= count(text) <= 30 and is_complete(text)


def test_the_stages_run(url):
    result = Writer(server=url, method=MarkerGen(attempts=1), progress=False).write("What is rain?", 9)
    assert [stage.name for stage in result.stages][:2] == ["plan", "draft"]
    assert all(stage.words and stage.generated_tokens for stage in result.stages)


def test_the_diagnosis_runs_without_its_token_probe(url, tmp_path):
    example = short_examples("short", 1)[0]._replace(reference="The ferry crosses twice a day.")
    diagnose(Runner("small", server=url), [example], [], tmp_path)
    diagnosis = Diagnosis([tmp_path])
    assert set(diagnosis.counts.unit) == {"word", "letter"}
    assert set(diagnosis.counts.true) == {6}
    assert len(diagnosis.written("markergen")) == 1

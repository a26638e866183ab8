import numpy as np
import pytest
import torch

from ctg_lib import LingGen, Markers, Request, Writer
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.loading import load_tokenizer
from ctg_study.length.attention.experiments import (
    FalseMarkers,
    bos_reader,
    load_attention,
    study_markers,
    transcript,
)
from ctg_study.length.attention.maps import (
    NEUTRAL,
    attention_maps,
    entropies,
    first_token_shares,
    marker_shares,
)
from ctg_study.length.runner import Runner
from tests.models import REAL_MODEL, Scripted, tiny_model, tiny_network, write

EVEN = (np.tri(9) / np.arange(1, 10)[:, None])[None]


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_maps_are_the_networks_own_and_leave_the_model_as_it_was(family):
    model, tokens = tiny_model(family), [5, 9, 2, 7]
    before = model.predict([Context.start(tokens)])
    maps = attention_maps(model, Context.start(tokens))
    plain = tiny_network(family)
    plain.set_attn_implementation("eager")
    expected = torch.cat(plain(torch.tensor([tokens]), output_attentions=True).attentions).mean(dim=1)
    np.testing.assert_allclose(maps, expected.detach(), atol=1e-5)
    np.testing.assert_allclose(maps.sum(axis=-1), np.ones((2, 4)), atol=1e-5)
    context = Context.start(tokens[:2])
    model.predict([context])
    np.testing.assert_allclose(model.predict([context.extend(tokens[2:])]), before, atol=1e-4)


def test_even_attention_gives_each_its_share_and_full_entropy():
    is_marker = np.array([0, 0, 1, 1, 0, 0], dtype=bool)
    shares, even = marker_shares(EVEN, is_marker)
    assert (shares[0], even) == pytest.approx(((2 / 5 + 2 / 6) / 2,) * 2)
    shares, even = first_token_shares(EVEN, 3)
    assert shares[0] == pytest.approx(even)
    assert [entropies(EVEN, 1, skip)[0] for skip in (False, True)] == pytest.approx([1, 1])
    assert entropies(np.eye(9)[None], 1)[0] == 0


def test_false_markers_differ_only_in_what_they_show():
    drafts = [write(Scripted("a b c d e f."), FalseMarkers(2, factor=factor), 4)[0] for factor in (1, 2, 0)]
    assert [[marker.label for marker in draft.markers] for draft in drafts] == [
        ["[2 words]", "[4 words]", "[6 words]"],
        ["[4 words]", "[8 words]", "[12 words]"],
        [NEUTRAL] * 3,
    ]


@pytest.mark.slow
def test_a_real_models_markers_are_found_and_measured(tmp_path):
    writer = Writer(REAL_MODEL, method=Markers(2), device="cpu", progress=False)
    request = Request("Why is the sea salty?", 8, "sea")
    [result] = writer.write_many([request])
    read = transcript(writer, request, result)
    tokens = np.array([prefix.token for prefix in read.context.lineage()])[read.start :]
    labels = [f" {marker.label}" for marker in result.markers if not marker.imitated]
    assert labels
    assert load_tokenizer(REAL_MODEL).decode(tokens[read.is_marker].tolist()) == "".join(labels)
    study_markers(Runner(REAL_MODEL, "cpu"), {"2": writer}, [request], tmp_path)
    rows = load_attention(tmp_path / "markers.jsonl")
    assert rows.groupby("shown").layer.max().to_dict() == {"markers": 30, "neutral": 30}
    assert rows.share.between(0, 1).all()


def test_the_attribute_vector_changes_where_linggen_looks():
    styled = LingGen.from_pretrained("published", device="cpu").generate(total_words=12, candidates=1)
    with_vector, without = (bos_reader("published", flag)(styled) for flag in (True, False))
    np.testing.assert_allclose(with_vector.sum(axis=-1), 1, atol=1e-4)
    assert np.abs(with_vector - without).max() > 0.01

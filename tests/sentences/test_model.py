import json
import random
import shutil

import numpy as np
import pytest

from tests.sentence_models import MINILM, MINILM_ONNX, copy_of, loaded, rewrite
from tracker.errors import UserError

model_module = pytest.importorskip("tracker.sentences.model", reason='pip install ".[meaning]"')
SentenceModel = model_module.SentenceModel

TEXTS = [
    f"my {thing} {fault}" for thing in ("card", "new debit card") for fault in ("is lost", "was declined", "broke")
]
TEXTS += ["Mt. Gox files for bankruptcy", "地震", "a", "[SEP] stays text", "long story " * 200]


def cosines(first, second):
    first, second = first.astype(float), second.astype(float)
    return (first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def assert_alone_equals_batched(model, texts=TEXTS):
    model.forget()
    together = model.embed(texts)
    model.forget()
    assert (together == [model.embed([text])[0] for text in texts]).all()
    return together


@pytest.fixture(scope="module")
def reference():
    """Each text's tokens from the publisher's own export, in full precision."""
    import onnxruntime

    model, options = loaded(MINILM_ONNX), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.files.weights, options)
    given = [np.array([ids]) for ids in model._tokens(TEXTS)]
    feeds = [{"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids} for ids in given]
    return [session.run(None, feed)[0][0] for feed in feeds]


@pytest.mark.parametrize("name", [MINILM, MINILM_ONNX])
def test_eight_bits_stay_close_to_full_precision_in_any_batch(name, reference):
    meanings = assert_alone_equals_batched(loaded(name))
    assert cosines(meanings, np.array([tokens.mean(0) for tokens in reference])).min() > 0.98


def test_other_words_for_one_thing_are_close():
    card, paraphrase, other = loaded().embed(["my card hasn't come", "still waiting for its delivery", "wrong PIN"])
    assert cosines(card, paraphrase) > cosines(paraphrase, other) + 0.1


def test_a_file_that_rounds_by_the_batch_runs_one_text_at_a_time(tmp_path):
    from huggingface_hub import hf_hub_download

    shutil.rmtree(copy_of(MINILM_ONNX, tmp_path) / "onnx")
    (tmp_path / "model_quantized.onnx").symlink_to(hf_hub_download(MINILM_ONNX, "onnx/model_quantized.onnx"))
    meanings = assert_alone_equals_batched(SentenceModel(str(tmp_path)))
    assert cosines(meanings, loaded().embed(TEXTS)).min() > 0.95


def test_weights_beside_a_newer_onnx_file_are_read_through_links(tmp_path):
    import onnx

    shutil.rmtree(copy_of(MINILM_ONNX, tmp_path / "model") / "onnx")
    table = np.random.default_rng(0).normal(size=(30522, 8)).astype(np.float32)
    weights = np.random.default_rng(1).normal(size=(8, 500)).astype(np.float32)
    network = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 18]>
        tiny (int32[texts, tokens] input_ids) => (float[texts, tokens, 500] out) {
            found = Gather(table, input_ids)
            out = MatMul(found, weights) }""")
    network.graph.initializer.extend(map(onnx.numpy_helper.from_array, (table, weights), ("table", "weights")))
    onnx.save(network, tmp_path / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    for name in ("model.onnx", "model.onnx_data"):
        (tmp_path / "model" / name).symlink_to(tmp_path / name)
    model = SentenceModel(str(tmp_path / "model"))
    expected = model_module.meanings_of(np.array([table[ids].mean(0) @ weights for ids in model._tokens(TEXTS)]))
    assert model.width == 500 and cosines(model.embed(TEXTS), expected).min() > 0.999


def test_a_folders_pooling_is_heeded(tmp_path, reference):
    rewrite(copy_of(MINILM, tmp_path) / "1_Pooling/config.json", '{"pooling_mode": "cls"}')
    model = SentenceModel(str(tmp_path))
    assert cosines(model.embed(TEXTS[:4]), np.array([tokens[0] for tokens in reference[:4]])).min() > 0.98
    assert model.files.fingerprint != loaded().files.fingerprint


def test_a_gpu_gets_full_precision_and_batches_of_one_shape(monkeypatch, reference):
    """The processor stands in for it."""
    files = loaded().files
    monkeypatch.setattr("tracker.sentences.network._GPUS", ["CPUExecutionProvider"])
    monkeypatch.setattr("tracker.sentences.network._GPU_BATCH_TOKENS", 64)
    meanings = assert_alone_equals_batched(SentenceModel(MINILM, files), TEXTS[:3])
    assert cosines(meanings, np.array([tokens.mean(0) for tokens in reference[:3]])).min() > 0.9995


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_cannot_be_opened_leaves_the_work_to_the_processor(monkeypatch, caplog, capsys):
    files, expected = loaded().files, loaded().embed(TEXTS[:3])
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["ROCMExecutionProvider"])
    assert (SentenceModel(MINILM, files).embed(TEXTS[:3]) == expected).all()
    assert "can't use a GPU" in caplog.text and not capsys.readouterr().out


def test_repeats_run_once_and_the_oldest_are_dropped(monkeypatch):
    model, ran = loaded(), []
    model.forget()
    computed = model._computed
    monkeypatch.setattr(model, "_computed", lambda texts: ran.extend(texts) or computed(texts))
    monkeypatch.setattr(model_module, "_REMEMBERED", 2)
    for batch in (["one", "two", "one  https://example.com/1"], ["one", "three"], ["one", "two"]):
        model.embed(batch)
    assert ran == ["one", "two", "three", "two"]


def test_secrets_leave_no_trace_and_a_bare_link_means_nothing():
    first, second, link, blank = loaded().embed(
        ["write to ann@example.com", "write to bob@example.org", "https://example.com/a", " \n"]
    )
    assert (first == second).all() and first.any() and not link.any() and not blank.any()


@pytest.mark.property
def test_any_characters_can_be_embedded():
    draw = random.Random(0)
    ranges = [(0, 0x80), (0x80, 0x3000), (0x4E00, 0xD7FF), (0x10000, 0x10FFFF)]
    texts = ["".join(chr(draw.randrange(*draw.choice(ranges))) for _ in range(draw.randrange(12))) for _ in range(60)]
    assert set(np.abs(assert_alone_equals_batched(loaded(), texts)).max(1)) <= {0, 127}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("tokenizer.json", None, "no tokenizer.json"),
        ("model.safetensors", None, "neither onnx/model.onnx nor"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "damaged"),
        ("config.json", "{", "config.json can't be read"),
        ("config.json", '{"model_type": "t5"}', "of type bert or"),
        ("modules.json", json.dumps([{"type": "sentence_transformers.models.Dense"}]), "a Dense module"),
        ("1_Pooling/config.json", '{"pooling_mode_weightedmean_tokens": true}', "pools by weightedmean"),
    ],
)
def test_a_folder_that_cannot_serve_is_refused_with_the_cause(tmp_path, file, content, message):
    path = copy_of(MINILM, tmp_path) / file
    path.unlink() if content is None else rewrite(path, content)
    with pytest.raises(UserError, match=message):
        SentenceModel(str(tmp_path))


def test_a_name_without_an_owner_is_one_of_sentence_transformers():
    assert loaded().files == model_module.model_files("all-MiniLM-L6-v2")


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UserError, match="neither a folder nor a model"):
        SentenceModel(str(tmp_path / "absent"))

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Assistant, Mode, ModelError, Settings, Status
from assistant.models.chat import LlamaChat
from assistant.models.downloads import fetch_encoder
from assistant.models.encoders import OnnxEmbedder, Prompts
from assistant.models.on_device import DeviceEmbedder
from assistant.models.tokenizing import Tokens

TEXTS = ["显存不足怎么办", "RuntimeError: CUDA out of memory while loading the checkpoint " * 5]


def test_the_onnx_encoders_agree_with_sentence_transformers(embedder, reranker):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    reference = SentenceTransformer(
        str(fetch_encoder(embedder.name, None, "embedder")), device="cpu"
    )
    agreement = (reference.encode(TEXTS, normalize_embeddings=True) * embedder.embed(TEXTS)).sum(
        axis=1
    )
    assert agreement.min() > 0.995
    crossed = CrossEncoder(str(fetch_encoder(reranker.name, None, "reranker")), device="cpu")
    expected = crossed.predict(
        [(TEXTS[0], text) for text in TEXTS], activation_fn=lambda logits: logits
    )
    np.testing.assert_allclose(reranker.score(TEXTS[0], TEXTS), expected, atol=0.3)


@pytest.fixture(scope="module")
def tokenizers(embedder):
    from transformers import AutoTokenizer  # The one that sentence-transformers uses.

    folder = fetch_encoder(embedder.name, None, "embedder")
    whole = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    whole.no_padding()
    whole.enable_truncation(64)
    return Tokens(embedder.folder), whole


@given(
    st.lists(
        st.sampled_from([*TEXTS, "<mask>", "</s>", " ", "\n", "▁", "𠀀"]) | st.text(max_size=8),
        max_size=6,
    )
)
def test_the_narrowed_vocabulary_gives_the_tokens_of_the_whole_one(tokenizers, pieces):
    narrowed, whole = tokenizers
    text = "".join(pieces)
    assert narrowed.encode([text], 64)[0][0] == whole.encode(text).ids
    assert narrowed.encode([("显存 OOM", text)], 64)[0][0] == whole.encode("显存 OOM", text).ids


def test_a_models_own_prompts_are_read_on_either_route(tmp_path, embedder, monkeypatch):
    folder = tmp_path / "prompted"
    shutil.copytree(fetch_encoder(embedder.name, None, "embedder"), folder)
    prompts = {"prompts": {"query": "query: ", "passage": "passage: "}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", str(tmp_path / "cache"))
    for loaded in (OnnxEmbedder(str(folder)), DeviceEmbedder(str(folder), "cpu")):
        assert loaded.prompts == Prompts("query: ", "passage: ")


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [f"显存不足 {n}" for n in range(35)] + TEXTS
    np.testing.assert_allclose(
        embedder.embed(texts), [embedder.embed([text])[0] for text in texts], atol=1e-5
    )


def test_an_index_built_on_a_named_device_answers_through_onnx(tmp_path, embedder, reranker):
    built = Assistant(Settings.load(tmp_path, model="none", device="cpu"))
    built.index()
    assert (built.embedder.embed(TEXTS, 16) * embedder.embed(TEXTS, 16)).sum(axis=1).min() > 0.995
    plain = Assistant(Settings.load(tmp_path, model="none"), embedder=embedder, reranker=reranker)
    assert plain.index().embedded == 0
    assert "def ms_error" in plain.ask("ms_error() got an unexpected keyword argument").text


def test_a_device_that_torch_lacks_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"device cuda:99: .* unset `device`"):
        Assistant(Settings.load(tmp_path, model="none", device="cuda:99")).index()


def test_llama_cpp_writes_a_checked_answer_through_the_whole_pipeline(starter, small_model):
    answer = starter(model=str(small_model), deadline=0).ask(
        "TensorFlow C++: session Run cannot find the output tensor"
    )
    assert (answer.status, answer.mode) == (Status.ANSWERED, Mode.WRITTEN)
    assert "main.cpp" in answer.text and "[1]" in answer.text
    assert answer.citations[0].file == "tensorflow-cpp-runtime.md"


def test_each_prompts_start_is_read_once_when_languages_take_turns(small_model, monkeypatch):
    model, read = LlamaChat(path=small_model, answer_tokens=8), []
    evaluate = model._llama.eval
    monkeypatch.setattr(
        model._llama, "eval", lambda tokens: evaluate(read.extend(tokens) or tokens)
    )

    def ask(system):
        read.clear()
        reply = model.invoke([("system", system * 10), ("user", "What is the capital of France?")])
        return reply.text, len(read)

    english, chinese = "You answer briefly in English. ", "请简短地回答。"
    first = [ask(english), ask(chinese)]
    again = [ask(english), ask(chinese)]
    assert again[0][0] == first[0][0] and "Paris" in first[0][0]
    assert max(tokens for _, tokens in again) <= 9 < 60 < min(tokens for _, tokens in first)


def test_llama_cpp_stops_at_the_deadline_and_takes_a_long_log_next(starter, small_model):
    assistant = starter(model=str(small_model), context_tokens=2048)
    error = "TypeError: ms_error() got an unexpected keyword argument 'labels'"
    assert assistant.ask(error, deadline=0.001).mode is Mode.QUOTED
    answer = assistant.ask(
        "2024-05-01 10:00:00 INFO all is well so far\n" * 1200 + error, deadline=0
    )
    assert "def ms_error(self, labels, logits)" in answer.text


def test_a_file_that_is_no_model_gives_one_notice_and_quotes(starter, tmp_path, caplog):
    (tmp_path / "broken.gguf").write_text("not a model")
    assistant = starter(model=str(tmp_path / "broken.gguf"))
    assert {assistant.ask("ms_error").mode for _ in range(2)} == {Mode.QUOTED}
    assert caplog.text.count("cannot load") == 1


def test_a_folder_that_is_no_encoder_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(ModelError, match=r"Cannot load .* Set `embedder`"):
        OnnxEmbedder(str(tmp_path)).embed(["x"])


def test_a_model_whose_state_cannot_be_cut_back_reads_its_opening_once(small_model, monkeypatch):
    model, read = LlamaChat(path=small_model, answer_tokens=8), []
    llama, evaluate, cut = model._llama, model._llama.eval, model._llama._ctx.kv_cache_seq_rm
    monkeypatch.setattr(llama, "_is_hybrid", True)
    monkeypatch.setattr(llama, "eval", lambda tokens: evaluate(read.extend(tokens) or tokens))
    monkeypatch.setattr(
        llama._ctx,
        "kv_cache_seq_rm",
        lambda n, start, end: start >= llama.n_tokens and cut(n, start, end),
    )
    for country, capital, most in (("France", "Paris", 200), ("Italy", "Rome", 30)):
        read.clear()
        asked = ("user", f"What is the capital of {country}?")
        assert (
            capital
            in model.invoke([("system", "You answer briefly in English. " * 10), asked]).text
        )
        assert len(read) < most


def test_the_small_default_answers_in_chinese_from_an_english_page(make, bilingual_model, checker):
    page = "# FAQ\n\n## The disk is full while saving\n\nDelete the old checkpoints.\n"
    assistant = make({"a.md": page}, model=str(bilingual_model), checker=checker.name, deadline=0)
    answer = assistant.ask("保存时磁盘满了怎么办？")
    assert answer.mode is Mode.WRITTEN and "删除" in answer.text and "[1]" in answer.text
    assert "检查点" in answer.text

"""The smallest real sentence model, as safetensors and as ONNX. It is downloaded once, to the hub's cache."""

from functools import cache

import pytest

from tracker.errors import UserError

MINILM, MINILM_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"


@cache
def loaded(name=MINILM):
    """Skips the test if it can't be had."""
    pytest.importorskip("onnxruntime", reason='pip install ".[meaning]"')
    from tracker.sentences.files import model_files
    from tracker.sentences.model import SentenceModel

    try:
        files = model_files(name)
    except UserError as error:
        if "can't be downloaded" not in str(error):
            raise
        pytest.skip(f"The test needs huggingface.co once. {error}")
    return SentenceModel(name, files)


def copy_of(name, folder):
    """The model in a folder, as links."""
    source = loaded(name).files.folder
    for file in filter(lambda path: path.is_file(), source.rglob("*")):
        (link := folder / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    return folder


def rewrite(path, content):
    """In place of a link, so that the cache stays whole."""
    path.unlink(missing_ok=True)
    path.write_text(content)

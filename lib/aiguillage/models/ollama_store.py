"""Creating a model in Ollama's store, and what Ollama leaves behind when it converts one."""

import re
import struct
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import ollama

from aiguillage.models.chat_template import Template


def why_not_convertible(client: ollama.Client, name: str, config: Path) -> str:
    """Asked of the server, since each version converts other architectures. It checks that before any weight."""
    with tempfile.TemporaryDirectory() as folder:
        (no_weights := Path(folder) / "model.safetensors").write_bytes(struct.pack("<Q", 2) + b"{}")
        files = {path.name: client.create_blob(path) for path in (config, no_weights)}
    try:
        for _ in client.create(_draft_name(name), files=files, stream=True):
            pass
        client.delete(_draft_name(name))
    except ollama.ResponseError as refusal:
        return refusal.error if re.search(r"(unsupported|unknown)\b.*architecture", refusal.error) else ""
    return ""


def create(
    client: ollama.Client, name: str, paths: Collection[Path], template: Template, quantize: str | None
) -> Iterator[ollama.ProgressResponse]:
    files = {path.name: client.create_blob(path) for path in paths}
    parameters = {"stop": template.stop} if template.stop else None
    # Quantised in one go, the 16-bit copy belongs to no model and stays. As a model of its own, it can be deleted.
    first = _draft_name(name) if quantize else name
    yield from client.create(first, files=files, template=template.text, parameters=parameters, stream=True)
    if quantize:
        try:
            yield from client.create(name, from_=first, quantize=quantize, stream=True)
        finally:
            client.delete(first)
    _remove_unused(client, name, files.values())


def _draft_name(name: str) -> str:
    return f"{name.partition(':')[0]}:unquantised"


def _remove_unused(client: ollama.Client, name: str, digests: Collection[str]) -> None:
    """No request deletes an upload. A store that is out of reach drops them when its server next starts."""
    weights = re.search(r"^FROM (.+)$", client.show(name).modelfile or "", re.MULTILINE)
    if not weights or not (blob := Path(weights[1].strip())).is_absolute():
        return
    with suppress(OSError):
        manifests = [path.read_bytes() for path in (blob.parents[1] / "manifests").rglob("*") if path.is_file()]
        for digest in digests if manifests else ():
            if not any(digest.encode() in manifest for manifest in manifests):
                blob.with_name(digest.replace(":", "-")).unlink(missing_ok=True)

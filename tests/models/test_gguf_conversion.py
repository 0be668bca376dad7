import json

import gguf
import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

from aiguillage.models.gguf_conversion import needs_conversion, write_gguf

CONFIG = {
    "model_type": "smollm3",
    "num_hidden_layers": 1,
    "max_position_embeddings": 128,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "rms_norm_eps": 1e-6,
    "rope_theta": 5e6,
    "vocab_size": 4,
    "eos_token_id": 2,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1}, "merges": [["a", "b"]]},
    "added_tokens": [{"id": 2, "content": "<|im_end|>", "special": True}],
}


def test_weights_are_renamed_interleaved_and_quantised(tmp_path):
    assert not needs_conversion(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    (tmp_path / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    rows = np.arange(8).repeat(32).reshape(8, 32).astype(ml_dtypes.bfloat16)
    save_file({"model.layers.0.self_attn.k_proj.weight": rows}, tmp_path / "model.safetensors")
    assert needs_conversion(tmp_path)
    written = gguf.GGUFReader(write_gguf(tmp_path, lambda fraction: None))
    (tensor,) = written.tensors
    restored = gguf.quants.dequantize(tensor.data, tensor.tensor_type)[:, 0].round().tolist()
    assert (tensor.name, restored) == ("blk.0.attn_k.weight", [0, 2, 1, 3, 4, 6, 5, 7])
    assert written.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "<|im_end|>", "[PAD3]"]

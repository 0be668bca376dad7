"""A repository laid out as Llama 3.2's is, with a few kilobytes of random weights."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH = 256
TEMPLATE = """{{- bos_token }}
{%- for message in messages %}
    {{- '<|start_header_id|>' + message.role + '<|end_header_id|>\\n\\n' }}
    {%- if message.role == 'system' %}{{ 'Date: ' + strftime_now('%d %b %Y') + '\\n' }}{% endif %}
    {{- message.content | trim + '<|eot_id|>' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|start_header_id|>assistant<|end_header_id|>\\n\\n' }}{% endif %}
"""


def tiny_llama(folder):
    # Byte-level tokenizers write the 256 bytes as these characters.
    letters = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]
    special = ["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}
    added = [{"id": 257 + at, "content": token, "special": True, **flags} for at, token in enumerate(special)]
    vocabulary = {token: at for at, token in enumerate([*letters, "ab"])}
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "vocab_size": 260, "max_position_embeddings": 512}
    counts = {"num_hidden_layers": 1, "num_attention_heads": 4, "num_key_value_heads": 4}
    files = {
        "config.json": {
            "model_type": "llama",
            "architectures": ["LlamaForCausalLM"],
            "rms_norm_eps": 1e-5,
            **sizes,
            **counts,
        },
        "tokenizer.json": {
            "added_tokens": added,
            "pre_tokenizer": bytewise,
            "decoder": bytewise,
            "model": {"type": "BPE", "vocab": vocabulary, "merges": ["a b"]},
        },
        "tokenizer_config.json": {"eos_token": "<|eot_id|>", "chat_template": TEMPLATE},
    }
    (folder := folder / "repository").mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    matrices = [*(f"self_attn.{name}" for name in "qkvo"), *(f"mlp.{name}" for name in ("gate", "up", "down"))]
    shapes = {f"layers.0.{name}_proj": (WIDTH, WIDTH) for name in matrices} | {"embed_tokens": (260, WIDTH)}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(size=shape).astype(np.float16) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder

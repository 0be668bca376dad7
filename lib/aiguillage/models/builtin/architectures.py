"""What a model's config.json says of it: whether the engine can convert it, and the memory that it will take."""

from typing import Any

# All the prompts that the engine keeps, and the replies under way, share this room.
CACHE_TOKENS = 16_384
_FAMILIES = ("llama", "qwen3", "smollm3")
_KEY_AND_VALUE_BYTES = 4
# The graph, the tokenizer and the activations of one step.
_WORKING_BYTES = 800_000_000


def rope_settings(config: dict[str, Any]) -> dict[str, Any]:
    return config.get("rope_parameters") or config.get("rope_scaling") or {}


def unconvertible_part(config: dict[str, Any]) -> str:
    """Names the setting that our graph would not honour, if there is one."""
    rope = rope_settings(config)
    settings = {
        "model_type": (config.get("model_type"), _FAMILIES),
        "hidden_act": (config.get("hidden_act", "silu"), ("silu",)),
        "rope_type": (rope.get("rope_type") or rope.get("type") or "default", ("default", "llama3")),
        "use_sliding_window": (bool(config.get("use_sliding_window")), (False,)),
        "quantization_config": ((config.get("quantization_config") or {}).get("quant_method"), (None,)),
    }
    return next((f"{name}: {value}" for name, (value, known) in settings.items() if value not in known), "")


def heads_of(config: dict[str, Any]) -> tuple[int, int, int]:
    """Gives how many heads ask, how many hold keys and values, and the width of one."""
    heads = config["num_attention_heads"]
    return heads, config.get("num_key_value_heads") or heads, config.get("head_dim") or config["hidden_size"] // heads


def memory_needed(config: dict[str, Any], weight_bytes: int) -> int:
    cache = 0
    if {"num_attention_heads", "hidden_size", "num_hidden_layers"} <= config.keys():
        _, shared_heads, width = heads_of(config)
        cache = CACHE_TOKENS * config["num_hidden_layers"] * shared_heads * width * _KEY_AND_VALUE_BYTES
    return weight_bytes + cache + _WORKING_BYTES

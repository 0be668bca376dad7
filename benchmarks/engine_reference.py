"""The engine's conversions against `transformers`, on tiny random models of each family.

python benchmarks/engine_reference.py PYTHON      (PYTHON is that of an environment with torch and transformers)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SIZES = {"hidden_size": 256, "intermediate_size": 512, "num_hidden_layers": 4, "num_attention_heads": 4}
LLAMA_3 = {"rope_type": "llama3", "rope_theta": 5e5, "factor": 32.0, "original_max_position_embeddings": 64}
MODELS = {
    "Llama": ("llama", {"tie_word_embeddings": False, "attention_bias": True, "mlp_bias": True}),
    "Llama 3": ("llama", {"rope_parameters": LLAMA_3 | {"low_freq_factor": 1.0, "high_freq_factor": 4.0}}),
    "SmolLM3": ("smollm3", {"no_rope_layer_interval": 2}),
    "Qwen3": ("qwen3", {"head_dim": 128}),
    "Qwen3, untied": ("qwen3", {"head_dim": 32, "tie_word_embeddings": False}),
}
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "La salle coûte 1 250,50 € ; l'été, c'est 12 % de moins 🙂. What does it cost?\n" * 9
MESSAGES = [{"role": "user", "content": QUESTION}]


def make_references(work: Path) -> None:
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    tokens = tokenizer.apply_chat_template(MESSAGES, add_generation_prompt=True, return_tensors="pt")["input_ids"]
    shared = SIZES | {"num_key_value_heads": 2, "vocab_size": len(tokenizer), "tie_word_embeddings": True}
    # Larger weights than usual, so that attention is sharp and a wrong rotation shows.
    shared |= {"initializer_range": 0.08, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    for name, (family, own) in MODELS.items():
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **shared | own))
        with torch.no_grad():
            for weights in (weights for weights in model.parameters() if weights.ndim == 1):
                weights.add_(0.2 * torch.randn_like(weights))
            model.save_pretrained(work / name)
            tokenizer.save_pretrained(work / name)
            np.savez(work / f"{name}.npz", tokens=tokens.numpy(), logits=model(tokens).logits[0].numpy())


def compare(work: Path, name: str) -> bool:
    from aiguillage.models.builtin.conversion import convert
    from aiguillage.models.builtin.generation import Generator, Job
    from aiguillage.models.builtin.protocol import Call
    from aiguillage.models.runtime import ov

    convert(work / name, folder := work / f"{name} converted")
    tokens, expected = np.load(work / f"{name}.npz").values()
    graph = ov.Core().compile_model(folder / "openvino_model.xml", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    inputs = [tokens, np.ones_like(tokens), np.arange(tokens.shape[1])[None], np.zeros(1, np.int32)]
    logits = graph.create_infer_request().infer(inputs)[0][0]
    cosines = (logits * expected).sum(1) / np.linalg.norm(logits, axis=1) / np.linalg.norm(expected, axis=1)

    # Then as a question meets it: the template, the tokenizer and paged attention.
    generator, job = Generator(str(folder)), Job(Call(folder=str(folder), messages=MESSAGES, likeliest=5))
    generator.begin(job)
    while not job.progress.is_done:
        generator.step([job])
    odds = np.exp(expected[-1]) / np.exp(expected[-1]).sum()
    gap = np.abs(np.log(sorted(job.progress.first_token.values())) - np.log(np.sort(odds)[-5:])).max()
    same = np.array_equal(job.prompt.data, tokens)
    print(f"{name}: cosine of logits {cosines.min():.4f} at worst; log-odds within {gap:.2f}; same tokens: {same}")
    return bool(same and cosines.min() > 0.99 and gap < 0.25)


if __name__ == "__main__":
    if sys.argv[1] == "--references":
        sys.exit(make_references(Path(sys.argv[2])))
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.argv[1], __file__, "--references", scratch], check=True)
        agreed = [compare(Path(scratch), name) for name in MODELS]
    sys.exit(not all(agreed))

"""One loaded model, and the calls that it advances together, a step at a time."""

import ctypes
import itertools
import json
import math
import mmap
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from aiguillage.models.builtin.architectures import CACHE_TOKENS
from aiguillage.models.builtin.prompts import Prompter
from aiguillage.models.builtin.protocol import Call, Output, Progress
from aiguillage.models.runtime import eight_bit_arithmetic, genai
from aiguillage.settings import number_setting

_BLOCK_TOKENS = 32
# A step cannot be interrupted, so this is also how long a cancelled call or a newcomer may have to wait.
_STEP_TOKENS = 256
_GROUP = 256
_TOP_K, _TOP_P = 40, 0.95


@dataclass(eq=False)
class Job:
    call: Call
    progress: Progress = field(default_factory=Progress)
    prompt: Any = None
    handles: list[Any] = field(default_factory=list)
    """Its requests in the pipeline. None until it is admitted."""
    written: list[int] = field(default_factory=list)
    has_read: bool = False

    def fail(self, why: str) -> None:
        self.progress.error, self.progress.is_done = why, True

    def cancel(self) -> None:
        self.progress.is_done = True
        for handle in self.handles:
            handle.cancel()

    def start_again(self) -> None:
        self.handles, self.written, self.has_read = [], [], False


class Generator:
    def __init__(self, folder: str) -> None:
        self.folder, self._library = folder, genai()
        scheduler = self._library.SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.num_kv_blocks, scheduler.max_num_batched_tokens = CACHE_TOKENS // _BLOCK_TOKENS, _STEP_TOKENS
        # A cache in 8 bits would be smaller, but it slows a batch of samples.
        options = {"KV_CACHE_PRECISION": "f16", "INFERENCE_NUM_THREADS": int(number_setting("AIGUILLAGE_THREADS", 0))}
        self._pipeline = self._library.ContinuousBatchingPipeline(
            folder, scheduler, "CPU", eight_bit_arithmetic(_GROUP) | options
        )
        self._tokenizer = self._pipeline.get_tokenizer()
        self._prompter = Prompter(Path(folder), self._tokenizer.get_original_chat_template())
        self._numbers = itertools.count()
        # The first step lays the weights out for this processor. That is loading, not reading.
        self._submit(first := Job(Call(folder=folder), prompt=self._encoded(".")), self._greedy(1))
        while not self._has_ended(first):
            self._pipeline.step()
        _release_pages_of(Path(folder, "openvino_model.bin"))

    def begin(self, job: Job) -> None:
        call = job.call
        if not call.messages:
            job.progress.is_done = True
            return
        job.prompt = self._encoded(self._prompter.prompt(call))
        job.progress.prompt_tokens = length = job.prompt.shape[1]
        if length >= (room := min(call.context_tokens, CACHE_TOKENS)):
            job.fail(f"{length} tokens exceed the context length of {room}")
        elif call.likeliest:
            # GenAI gives no probabilities but the scores of beams.
            config = self._greedy(1)
            config.num_beams = config.num_return_sequences = call.likeliest
            self._submit(job, config)
        else:
            # A batch says nothing until it ends. Its prompt is read first, so that reading and writing are timed apart.
            self._submit(job, self._greedy(1) if call.samples > 1 else self._config(job, 1, call.seed))

    def step(self, jobs: list[Job]) -> None:
        """Prompts are read in turn, and a step that reads does little else: its time goes to the first reader."""
        began = time.perf_counter()
        self._pipeline.step()
        seconds = time.perf_counter() - began
        reader = next((job for job in jobs if not job.has_read), None)
        for job in jobs:
            own = seconds / len(jobs) if reader is None else seconds * (job is reader)
            job.progress.waited += seconds - own
            if job.has_read:
                job.progress.writing_seconds += own
            else:
                job.progress.reading_seconds += own
            self._collect(job)

    def _collect(self, job: Job) -> None:
        call, progress, has_ended = job.call, job.progress, self._has_ended(job)
        handle = job.handles[0]
        if any(each.get_status() == self._library.GenerationStatus.IGNORED for each in job.handles):
            job.cancel()
            job.fail(f"the prompt and its replies exceed the context size of {CACHE_TOKENS} tokens")
        elif call.samples == 1 and not call.likeliest:
            while handle.can_read():
                for piece in handle.read().values():
                    job.written += piece.generated_ids
                    job.has_read, progress.outputs = True, [self._output(job.written, piece)]
            progress.is_done = has_ended
        elif has_ended and call.likeliest:
            for beam in handle.read_all():
                token = self._tokenizer.decode(beam.generated_ids)
                progress.first_token[token] = round(progress.first_token.get(token, 0) + math.exp(beam.score), 5)
            best = max(progress.first_token, key=progress.first_token.__getitem__)
            progress.outputs, progress.is_done = [Output(text=best, tokens=1, finish_reason="length")], True
        elif has_ended and job.has_read:
            progress.outputs = [
                self._output(sample.generated_ids, sample) for each in job.handles for sample in each.read_all()
            ]
            progress.is_done = True
        elif has_ended:
            job.has_read = True
            # The samples of one request would share one place in the schema, and garble each other.
            counts = [1] * call.samples if call.reply_schema else [call.samples]
            self._submit(job, *(self._config(job, count, call.seed + number) for number, count in enumerate(counts)))

    def _output(self, tokens: list[int], latest: Any) -> Output:
        reason: Any = {"NONE": None, "LENGTH": "length"}.get(latest.finish_reason.name, "stop")
        text = self._tokenizer.decode(tokens) if tokens else ""
        # A character may take several tokens.
        return Output(text=text if reason else text.rstrip("\ufffd"), tokens=len(tokens), finish_reason=reason)

    def _config(self, job: Job, samples: int, seed: int) -> Any:
        call = job.call
        config = self._greedy(min(call.max_tokens, call.context_tokens - job.progress.prompt_tokens))
        if call.temperature:
            config.do_sample, config.temperature, config.top_k, config.top_p = True, call.temperature, _TOP_K, _TOP_P
            config.num_return_sequences, config.rng_seed = samples, seed
        # Left to cut at a stop, GenAI drops its whole token, which may hold the end of a word.
        config.stop_strings, config.include_stop_str_in_output = set(call.stop), True
        if call.reply_schema:
            config.structured_output_config = self._library.StructuredOutputConfig(
                json_schema=json.dumps(call.reply_schema)
            )
        return config

    def _greedy(self, most_tokens: int) -> Any:
        """Of the model's own settings, only the tokens that end a reply are kept."""
        config, own = self._library.GenerationConfig(), self._pipeline.get_config()
        config.max_new_tokens, config.apply_chat_template = most_tokens, False
        config.stop_token_ids = {
            token for token in (*own.stop_token_ids, self._tokenizer.get_eos_token_id()) if token >= 0
        }
        return config

    def _submit(self, job: Job, *configs: Any) -> None:
        job.handles = [self._pipeline.add_request(next(self._numbers), job.prompt, config) for config in configs]

    def _has_ended(self, job: Job) -> bool:
        return all(handle.get_status() != self._library.GenerationStatus.RUNNING for handle in job.handles)

    def _encoded(self, text: str) -> Any:
        return self._tokenizer.encode(text, add_special_tokens=False).input_ids


def _release_pages_of(weights: Path) -> None:
    """OpenVINO now has its own copy, yet the file's pages would count as ours. The few that it needs come back."""
    if sys.platform == "linux":
        for region in psutil.Process().memory_maps(grouped=False):
            if region.path == str(weights.resolve()) and "w" not in region.perms:
                start, end = (int(address, 16) for address in region.addr.split("-"))
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)

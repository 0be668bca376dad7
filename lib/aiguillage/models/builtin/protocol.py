"""What a client and the engine say to each other, as JSON.

A connection carries one Call. The engine sends the whole Progress each time that it has changed and the client has
asked, with an empty message, for the next: a suspended client then holds nobody up. Hanging up cancels the call.
"""

from typing import Any, Literal

from pydantic import BaseModel


class Call(BaseModel):
    folder: str
    """The model's."""
    messages: list[dict[str, Any]] = []
    """As chat templates take them. With none, the model is only loaded."""
    tools: list[dict[str, Any]] = []
    reply_schema: dict[str, Any] | None = None
    opening: str = ""
    stop: list[str] = []
    max_tokens: int = 1
    context_tokens: int = 4096
    samples: int = 1
    temperature: float = 0.0
    seed: int = 0
    likeliest: int = 0
    """How many of the likeliest first tokens to give, with their probabilities. The reply is then that one token."""


class Output(BaseModel):
    text: str
    tokens: int
    finish_reason: Literal["stop", "length"] | None = None


class Progress(BaseModel):
    is_loading: bool = False
    is_done: bool = False
    error: str = ""
    outputs: list[Output] = []
    first_token: dict[str, float] = {}
    prompt_tokens: int = 0
    reading_seconds: float = 0.0
    writing_seconds: float = 0.0
    waited: float = 0.0
    """The seconds that the engine gave to other calls meanwhile."""

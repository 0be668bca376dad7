"""What one caller may ask, and the refusal of anything more."""

import math
import time
from dataclasses import dataclass

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from aiguillage.errors import AiguillageError
from aiguillage.messages import msg

# Wrong passwords in a quarter of an hour. One address cannot lock a person out everywhere.
_GUESSES_AT_A_NAME_FROM_AN_ADDRESS = RateLimitItemPerMinute(5, 15)
_GUESSES_AT_A_NAME = RateLimitItemPerMinute(20, 15)
_SIGN_INS_FROM_AN_ADDRESS = RateLimitItemPerMinute(30)


class Refused(AiguillageError):
    """A request that is turned away, with its HTTP status and a code for programs."""

    def __init__(self, message: str, *, status: int, code: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after


@dataclass(frozen=True)
class Limits:
    per_minute: int = 120
    """Questions, for each account or key."""
    each_at_once: int = 8
    all_at_once: int = 64
    body_bytes: int = 1_000_000
    absence_seconds: float = 90
    """How long a browser may be silent before its questions are cancelled. A hidden tab calls once a minute."""


class Rates:
    def __init__(self, limits: Limits) -> None:
        self._questions = RateLimitItemPerMinute(limits.per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def count_question(self, person: str) -> None:
        if seconds := self._wait(self._questions, "question", person):
            raise Refused(
                msg(
                    "The limit is {amount} questions a minute. Ask again in {seconds} s.",
                    amount=self._questions.amount,
                    seconds=seconds,
                ),
                status=429,
                code="rate_limit_exceeded",
                retry_after=seconds,
            )

    def count_guess(self, name: str, address: str) -> None:
        """Before the password is checked, so that guesses sent together all count."""
        seconds = (
            self._wait(_SIGN_INS_FROM_AN_ADDRESS, "address", address)
            or self._wait(_GUESSES_AT_A_NAME_FROM_AN_ADDRESS, "guess", name, address)
            or self._wait(_GUESSES_AT_A_NAME, "guess", name)
        )
        if seconds:
            raise Refused(
                msg("Too many attempts to sign in. Try again in {ceil} min.", ceil=math.ceil(seconds / 60)),
                status=429,
                code="rate_limit_exceeded",
                retry_after=seconds,
            )

    def forget_guesses(self, name: str, address: str) -> None:
        self._limiter.clear(_GUESSES_AT_A_NAME_FROM_AN_ADDRESS, "guess", name, address)
        self._limiter.clear(_GUESSES_AT_A_NAME, "guess", name)

    def _wait(self, rate: RateLimitItem, *who: str) -> int:
        if self._limiter.hit(rate, *who):
            return 0
        return max(1, math.ceil(self._limiter.get_window_stats(rate, *who).reset_time - time.time()))

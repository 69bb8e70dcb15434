"""Counts a stream's calls and answers, to tell a hung sidecar from an idle stream."""

from ._errors import unavailable


class Tally:
    def __init__(self, address: str) -> None:
        self.asked = 0
        self.answered = 0
        self.all_asked = False
        # False while the caller is busy with an answer, when no progress is to be expected.
        self.listening = True
        # An error from the caller's own iterable, which gRPC would swallow.
        self.failure: Exception | None = None
        self.timed_out = False
        self._address = address
        self._stuck_at: int | None = None

    def is_stuck(self) -> bool:
        """Whether the answer that was awaited at the last look still is."""
        owed = self.listening and (self.asked > self.answered or self.all_asked)
        self.timed_out = owed and self._stuck_at == self.answered
        self._stuck_at = self.answered if owed else None
        return self.timed_out

    def broken(self, cause: str | None) -> Exception:
        return unavailable(self._address, "the stream timed out" if self.timed_out else cause)

    def settle(self) -> None:
        """Raises unless every call was answered."""
        if self.failure:
            raise self.failure
        if not self.all_asked or self.answered != self.asked:
            raise self.broken("the stream ended early")

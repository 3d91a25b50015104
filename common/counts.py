from typing import NamedTuple


class Counts(NamedTuple):
    """Requests, and tokens in four classes that never overlap."""

    requests: int = 0
    uncached_input: int = 0
    cached_input: int = 0
    cache_creation: int = 0
    output: int = 0

    @property
    def input(self) -> int:
        return self.uncached_input + self.cached_input + self.cache_creation

    @property
    def tokens(self) -> int:
        return self.input + self.output


COUNT_NAMES = Counts._fields
TOKEN_CLASSES = COUNT_NAMES[1:]
CLASS_TITLES = dict(zip(TOKEN_CLASSES, ("Uncached input", "Cache reads", "Cache writes", "Output"), strict=True))

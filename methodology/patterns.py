"""Name patterns: `*` stands for any run of characters and `?` for one."""

from functools import cache


def specificity(pattern: str) -> int:
    return len(pattern) - pattern.count("*") - pattern.count("?")


def can_match_same_name(first: str, second: str) -> bool:
    @cache
    def meet(i: int, j: int) -> bool:
        a, b = first[i : i + 1], second[j : j + 1]
        if "*" in (a, b):
            return (bool(a) and meet(i + 1, j)) or (bool(b) and meet(i, j + 1))
        if not a or not b:
            return a == b
        return (a == b or "?" in (a, b)) and meet(i + 1, j + 1)

    return meet(0, 0)

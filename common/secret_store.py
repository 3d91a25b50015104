"""Secrets come from the environment, or are generated once into the data folder."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock


def from_environment(name: str) -> str:
    """The variable's value, or the content of the file that NAME_FILE points to."""
    if path := os.environ.get(f"{name}_FILE"):
        return Path(path).read_text().strip()
    return os.environ.get(name, "")


def secret_path(data_dir: Path, name: str) -> Path:
    return data_dir / "secrets" / name.removeprefix("CARBON_").lower()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that its owner alone can read, and that takes the path's place only once it is whole."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def write_private(path: Path, value: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write(value.encode())


def secret(data_dir: Path, name: str, generate: Callable[[], str]) -> str:
    if value := from_environment(name):
        return value
    path = secret_path(data_dir, name)
    if not path.exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(data_dir / "secrets.lock"):
            if not path.exists():
                write_private(path, generate())
    return path.read_text().strip()

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from carbon_site.backups import back_up
from common.commands import ProductCommand


class Command(ProductCommand):
    help = "Write the whole site, its keys included, to one file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        back_up(file)
        self.say(f"Wrote {file}. It holds the signing key and the key to stored credentials, so keep it as a secret.")

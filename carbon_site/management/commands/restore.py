from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from carbon_site.backups import restore
from common.commands import ProductCommand


class Command(ProductCommand):
    help = "Restore a backup into an empty SQLite or PostgreSQL database."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        for name in restore(file):
            self.say(f"{name} in the environment differs from the backup's, which is now in the data folder's secrets.")
        self.say("Restored. Check it with check_totals and verify_chain.")

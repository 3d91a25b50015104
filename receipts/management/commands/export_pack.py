from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.commands import OrganisationCommand
from accounts.models import Organisation
from common.dates import parse_month
from common.errors import Refusal
from receipts.models import Receipt


class Command(OrganisationCommand):
    help = "Write a period's latest audit pack to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("period", metavar="YYYY-MM")
        parser.add_argument("--output", required=True, type=Path, metavar="FILE")

    def run(self, organisation: Organisation, /, *, period: str, output: Path, **_: Any) -> None:
        receipt = Receipt.of(organisation).filter(period=parse_month(period)).order_by("number").last()
        if receipt is None:
            raise Refusal(f"{period} has no receipt. Close it first, with close_period.")
        output.write_bytes(receipt.pack_bytes)
        self.say(f"Wrote the pack of receipt {receipt.number} to {output}.")

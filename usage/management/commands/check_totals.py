from typing import Any

from common.commands import ProductCommand
from common.errors import Refusal
from common.formatting import plural
from usage.models import Source
from usage.store.audit import wrong_totals


class Command(ProductCommand):
    help = "Check that every daily and monthly total equals the stored calls behind it."

    def handle(self, **_: Any) -> None:
        sources = list(Source.everywhere.filter(deleted_at=None).select_related("organisation"))
        faults = [
            f"{source.organisation.slug}/{source} ({wrong:,})" for source in sources if (wrong := wrong_totals(source))
        ]
        if faults:
            raise Refusal(f"Totals differ from the stored calls in: {', '.join(faults)}. Restore from a backup.")
        self.stdout.write(f"The totals of {plural(len(sources), 'source')} equal their stored calls.")

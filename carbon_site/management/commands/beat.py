from typing import Any

from carbon_site.management.commands.worker import run_celery
from common.commands import ProductCommand


class Command(ProductCommand):
    help = "Run Celery's scheduler on Redis. Run one."

    def handle(self, **_: Any) -> None:
        run_celery("beat")

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from carbon_site.celery import app
from common.commands import ProductCommand
from common.errors import Refusal


def run_celery(*arguments: str) -> None:
    if not settings.REDIS_URL:
        raise Refusal("A separate worker or beat needs REDIS_URL. Without it, `serve` runs both itself.")
    connection.close()
    app.start(["--quiet", *arguments])


class Command(ProductCommand):
    help = "Run a Celery worker on Redis. Run as many as you like."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=4, help="jobs to run at once")

    def handle(self, *, concurrency: int, **_: Any) -> None:
        run_celery("worker", "--pool=threads", f"--concurrency={concurrency}", "--without-mingle", "--without-gossip")

from datetime import UTC, datetime

from receipts.tasks import sweep
from usage import tasks as usage_tasks


def on(clock, month, day):
    """Lets the scheduler do whatever is due on a day of 2027."""
    clock.move_to(datetime(2027, month, day, 6, tzinfo=UTC))
    usage_tasks.sweep()
    sweep()

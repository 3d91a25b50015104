import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ["CARBON_DEMO"] = "1"  # the settings choose the data folder before any command runs
    os.umask(0o077)
    try:
        _ = settings.INSTALLED_APPS
    except (OSError, ValueError, ImproperlyConfigured) as error:
        sys.exit(f"The settings cannot be used: {error}")
    try:
        execute_from_command_line()
    except KeyboardInterrupt:
        sys.exit(130)

"""The site with the baseline beside it, so that both run on one server, database and authentication."""

from carbon_site.settings import *  # noqa: F403
from carbon_site.settings import INSTALLED_APPS

INSTALLED_APPS.append("benchmarks.baseline")
ROOT_URLCONF = "benchmarks.baseline.urls"

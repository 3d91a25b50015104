from django.db import models
from django.utils import timezone

from accounts.models import Owned
from usage.models.sources import Source


class Import(Owned):
    """One file, archive or folder, and the account of every row in it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        READING = "reading"
        CHECKING = "checking"
        WAITING = "waiting", "Needs an answer"
        SAVING = "saving"
        DONE = "done"
        FAILED = "failed"
        UNDOING = "undoing"
        UNDONE = "undone"

    RUNNING = (Status.QUEUED, Status.READING, Status.CHECKING, Status.SAVING, Status.UNDOING)

    name = models.CharField(max_length=255)
    # Where the file is until it has been read. An upload is then deleted; a user's own file is left alone.
    path = models.TextField(blank=True)
    is_upload = models.BooleanField()
    # Whether someone is there to answer a question; if not, a question fails the import.
    can_ask = models.BooleanField(default=False)
    options = models.JSONField(default=dict)
    actor = models.CharField(max_length=254)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    percent = models.SmallIntegerField(default=0)
    read_attempts = models.SmallIntegerField(default=0)
    question = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    sources = models.ManyToManyField(Source, related_name="imports")
    formats = models.JSONField(default=list)
    sha256 = models.CharField(max_length=64, blank=True)
    # Of the usage that was read, so that it differs exactly when other options change the reading.
    reading_sha256 = models.CharField(max_length=64, blank=True)
    first_day = models.DateField(null=True)
    last_day = models.DateField(null=True)
    # Imports of the same file whose entries this one takes the place of.
    replaces = models.JSONField(default=list)
    repeats_an_id = models.BooleanField(default=False)

    rows_read = models.BigIntegerField(default=0)
    counted = models.BigIntegerField(default=0)
    duplicates = models.BigIntegerField(default=0)
    skipped = models.BigIntegerField(default=0)
    rejected = models.BigIntegerField(default=0)
    skip_reasons = models.JSONField(default=dict)
    # [file, row, field, reason], never the row's text.
    rejections = models.JSONField(default=list)
    ignored_files = models.JSONField(default=list)

    @property
    def is_running(self) -> bool:
        return self.status in self.RUNNING


class Chunk(models.Model):
    """Validated records, with counts and labels only, waiting for the second pass."""

    job = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="chunks")
    source = models.ForeignKey(Source, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=8)
    file_name = models.TextField()
    records = models.BinaryField()


class ColumnMapping(Owned):
    """How a user mapped a header, for the next file that has the same one."""

    header_sha256 = models.CharField(max_length=64)
    columns = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "header_sha256"], name="one_mapping")]

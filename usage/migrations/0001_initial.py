import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models

import accounts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0002_cache_table"),
    ]

    operations = [
        migrations.CreateModel(
            name="Displaced",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source_id", models.BigIntegerField()),
                ("series_id", models.BigIntegerField()),
                ("requests", models.BigIntegerField()),
                ("uncached_input", models.BigIntegerField()),
                ("cached_input", models.BigIntegerField()),
                ("cache_creation", models.BigIntegerField()),
                ("output", models.BigIntegerField()),
                ("key", models.TextField()),
                ("day", models.IntegerField()),
                ("import_id", models.BigIntegerField()),
                ("displaced_by", models.BigIntegerField(db_index=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("source_id", models.BigIntegerField()),
                ("series_id", models.BigIntegerField()),
                ("requests", models.BigIntegerField()),
                ("uncached_input", models.BigIntegerField()),
                ("cached_input", models.BigIntegerField()),
                ("cache_creation", models.BigIntegerField()),
                ("output", models.BigIntegerField()),
                ("key", models.TextField()),
                ("day", models.IntegerField()),
                ("import_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "source_id", "key", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Totals",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "source_id", "block", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("source_id", models.BigIntegerField()),
                ("block", models.BigIntegerField()),
                ("width", models.SmallIntegerField()),
                ("cells", models.BinaryField()),
                ("changed_at", models.BigIntegerField(help_text="Unix seconds")),
            ],
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("supplier", models.CharField(max_length=120)),
                ("reason", models.CharField(max_length=500)),
                ("declared_by", models.CharField(max_length=254)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                (
                    "kind",
                    models.CharField(
                        choices=[("push", "Pushed"), ("file", "Files"), ("connector", "Connector")], max_length=9
                    ),
                ),
                ("default_region", models.CharField(blank=True, max_length=60)),
                ("project_names", models.JSONField(default=dict)),
                ("skipped", models.JSONField(default=dict)),
                ("epoch", models.CharField(default=accounts.models.random_token, max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_received_at", models.DateTimeField(null=True)),
                ("deleted_at", models.DateTimeField(null=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("level", models.SmallIntegerField(choices=[(0, "Route"), (1, "Project"), (2, "User")])),
                ("digest", models.CharField(max_length=32)),
                ("route_id", models.BigIntegerField()),
                ("project_series_id", models.BigIntegerField()),
                ("provider", models.TextField()),
                ("model", models.TextField()),
                ("region", models.TextField()),
                ("project", models.TextField()),
                ("user_label", models.TextField()),
                ("counts_requests", models.SmallIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="series",
                        to="usage.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Relation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_is_part", models.BooleanField()),
                ("answered_by", models.CharField(max_length=254)),
                ("answered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="usage.source"),
                ),
                (
                    "second",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="usage.source"),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Invoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reference", models.CharField(max_length=120)),
                ("vendor", models.CharField(max_length=120)),
                ("amount", models.FloatField()),
                ("currency", models.CharField(max_length=3)),
                ("usd_rate", models.FloatField()),
                ("project", models.CharField(blank=True, max_length=255)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="invoices",
                        to="usage.source",
                    ),
                ),
            ],
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("path", models.TextField(blank=True)),
                ("is_upload", models.BooleanField()),
                ("can_ask", models.BooleanField(default=False)),
                ("options", models.JSONField(default=dict)),
                ("actor", models.CharField(max_length=254)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("reading", "Reading"),
                            ("checking", "Checking"),
                            ("waiting", "Needs an answer"),
                            ("saving", "Saving"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("percent", models.SmallIntegerField(default=0)),
                ("read_attempts", models.SmallIntegerField(default=0)),
                ("question", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("formats", models.JSONField(default=list)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("reading_sha256", models.CharField(blank=True, max_length=64)),
                ("first_day", models.DateField(null=True)),
                ("last_day", models.DateField(null=True)),
                ("replaces", models.JSONField(default=list)),
                ("repeats_an_id", models.BooleanField(default=False)),
                ("rows_read", models.BigIntegerField(default=0)),
                ("counted", models.BigIntegerField(default=0)),
                ("duplicates", models.BigIntegerField(default=0)),
                ("skipped", models.BigIntegerField(default=0)),
                ("rejected", models.BigIntegerField(default=0)),
                ("skip_reasons", models.JSONField(default=dict)),
                ("rejections", models.JSONField(default=list)),
                ("ignored_files", models.JSONField(default=list)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                ("sources", models.ManyToManyField(related_name="imports", to="usage.source")),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Connector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("provider", models.CharField(max_length=20)),
                ("encrypted_key", models.TextField()),
                ("reports", models.JSONField(default=list)),
                ("history_start", models.DateField()),
                ("fetched_until", models.DateField(null=True)),
                ("synced_through", models.DateTimeField(null=True)),
                ("last_success_at", models.DateTimeField(null=True)),
                ("reconciled_on", models.DateField(null=True)),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="connector", to="usage.source"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=8)),
                ("file_name", models.TextField()),
                ("records", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="usage.import"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="usage.source"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sync",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("rows_read", models.PositiveIntegerField()),
                ("counted", models.PositiveIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="syncs", to="usage.source"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("model", models.CharField(max_length=255)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("organisation", "name"), name="one_alias")],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="ColumnMapping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("header_sha256", models.CharField(max_length=64)),
                ("columns", models.JSONField()),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("organisation", "header_sha256"), name="one_mapping")],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="DepartmentRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(
                        choices=[("user", "User"), ("project", "Project"), ("source", "Source")], max_length=7
                    ),
                ),
                ("value", models.CharField(max_length=255)),
                ("department", models.CharField(max_length=80)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organisation", "label", "value"), name="one_department")
                ],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)), fields=("organisation", "name"), name="one_source_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(fields=("source", "level", "digest"), name="one_series"),
        ),
        migrations.AddConstraint(
            model_name="invoice",
            constraint=models.UniqueConstraint(fields=("organisation", "vendor", "reference"), name="one_invoice"),
        ),
    ]

import uuid

import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("methodology", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pack",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="SigningKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(max_length=64, unique=True)),
                ("public_pem", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="CloseRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("period", models.DateField()),
                ("actor", models.CharField(max_length=254)),
                ("reason", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                (
                    "factor_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="methodology.factorversion",
                    ),
                ),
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
            name="Removal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("sending", "Sending"),
                            ("bought", "Bought"),
                            ("refused", "Not bought"),
                            ("unknown", "Outcome unknown"),
                            ("recorded", "Bought elsewhere"),
                        ],
                        max_length=8,
                    ),
                ),
                ("kg", models.FloatField()),
                ("is_test", models.BooleanField(default=False)),
                ("idempotency_key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("ordered_on", models.DateField()),
                ("covers_until", models.DateField()),
                ("supplier", models.CharField(default="Ecologi", max_length=120)),
                ("reference", models.CharField(blank=True, max_length=200)),
                ("cost", models.FloatField(null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("reply", models.TextField(blank=True)),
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
            name="RemovalPlan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("encrypted_key", models.TextField()),
                (
                    "cadence",
                    models.CharField(
                        choices=[("off", "Do not buy"), ("close", "At each close"), ("daily", "Daily")],
                        default="off",
                        max_length=5,
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("headline", "The headline (Layer 3)"),
                            ("upper", "The headline's upper bound"),
                            ("parameter", "The parameter method"),
                        ],
                        default="headline",
                        max_length=9,
                    ),
                ),
                ("start", models.DateField()),
                ("monthly_cap", models.FloatField(null=True)),
                ("currency", models.CharField(default="USD", max_length=3)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("organisation",), name="one_plan")],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issued_at", models.DateTimeField()),
                ("issued_by", models.CharField(max_length=254)),
                ("totals", models.JSONField()),
                ("pack_sha256", models.CharField(max_length=64)),
                ("manifest_sha256", models.CharField(max_length=64, unique=True)),
                ("document_json", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("period", models.DateField()),
                ("reason", models.TextField(blank=True)),
                (
                    "factor_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="methodology.factorversion"
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "pack",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="receipts.pack"
                    ),
                ),
                (
                    "supersedes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="superseded_by",
                        to="receipts.receipt",
                    ),
                ),
                (
                    "signing_key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="receipts.signingkey"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organisation", "number"), name="one_receipt_per_number")
                ],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="AnnualReport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issued_at", models.DateTimeField()),
                ("issued_by", models.CharField(max_length=254)),
                ("totals", models.JSONField()),
                ("pack_sha256", models.CharField(max_length=64)),
                ("manifest_sha256", models.CharField(max_length=64, unique=True)),
                ("document_json", models.TextField()),
                ("start", models.DateField()),
                ("edition", models.PositiveIntegerField()),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.organisation"
                    ),
                ),
                (
                    "pack",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="receipts.pack"
                    ),
                ),
                (
                    "signing_key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="receipts.signingkey"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organisation", "start", "edition"), name="one_report_per_edition")
                ],
            },
            managers=[
                ("everywhere", django.db.models.manager.Manager()),
            ],
        ),
    ]

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="FactorVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=40,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\Av[A-Za-z0-9._-]+\\Z",
                                "A name starts with v, then letters, digits, dots and hyphens, such as v1.4-acme.",
                            )
                        ],
                    ),
                ),
                ("note", models.TextField(blank=True, verbose_name="change note")),
                ("is_shipped", models.BooleanField(default=False, editable=False)),
                ("published_at", models.DateTimeField(editable=False, null=True)),
                (
                    "follows",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="methodology.factorversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Constant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                ("key", models.CharField(max_length=40)),
                ("value", models.FloatField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Activation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by_admin", models.BooleanField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="activations",
                        to="methodology.factorversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GatewayModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                ("model", models.CharField(max_length=100)),
                (
                    "energy_per_token",
                    models.FloatField(blank=True, null=True, verbose_name="energy (kWh per output token)"),
                ),
                (
                    "pue_profile",
                    models.CharField(
                        choices=[("efficient", "efficient"), ("average", "average"), ("inefficient", "inefficient")],
                        default="average",
                        max_length=11,
                        verbose_name="PUE profile",
                    ),
                ),
                ("region", models.CharField(default="world", help_text="The code of a gateway grid.", max_length=20)),
                ("eco_score", models.CharField(blank=True, help_text="For display only.", max_length=20)),
                ("cost_tier", models.CharField(blank=True, help_text="For display only.", max_length=20)),
                ("training_date", models.CharField(blank=True, help_text="For display only.", max_length=20)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Grid",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[("layered", "layered"), ("gateway", "gateway"), ("parameter", "parameter")],
                        default="layered",
                        max_length=10,
                    ),
                ),
                ("code", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=80)),
                (
                    "kg_per_kwh",
                    models.FloatField(
                        help_text="Kilograms, not grams: the US is about 0.38.", verbose_name="intensity (kg per kWh)"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ParameterModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                ("pattern", models.CharField(max_length=100)),
                ("label", models.CharField(max_length=60)),
                ("active_b", models.FloatField(verbose_name="active parameters (billions)")),
                ("grid", models.CharField(help_text="The code of a parameter grid.", max_length=20)),
                ("is_guess", models.BooleanField(default=False, verbose_name="size is a guess")),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Region",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="As usage names it, such as eu-west-1.", max_length=60)),
                ("grid", models.CharField(help_text="The code of a layered grid, such as IRL.", max_length=20)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                (
                    "pattern",
                    models.CharField(
                        help_text="* is any run of characters and ? is one. Most literal wins.", max_length=100
                    ),
                ),
                ("tier", models.SlugField(max_length=40)),
                (
                    "basis",
                    models.CharField(
                        choices=[("family", "family"), ("parameters", "parameters"), ("assumption", "assumption")],
                        max_length=10,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tier",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the values come from. Shown in public.", max_length=300
                    ),
                ),
                ("key", models.SlugField(max_length=40)),
                ("label", models.CharField(max_length=60)),
                (
                    "prefill_j",
                    models.FloatField(
                        help_text="Joules per uncached or cache-written input token.",
                        verbose_name="prefill (J per token)",
                    ),
                ),
                (
                    "decode_j",
                    models.FloatField(help_text="Joules per output token.", verbose_name="decode (J per token)"),
                ),
                (
                    "cached_j",
                    models.FloatField(
                        help_text="Joules per input token read from cache.", verbose_name="cached (J per token)"
                    ),
                ),
                (
                    "pue",
                    models.FloatField(
                        help_text="Facility energy divided by IT energy; at least 1.", verbose_name="PUE (ratio)"
                    ),
                ),
                (
                    "grid_kg_per_kwh",
                    models.FloatField(
                        help_text="The fleet average, used with no known region.", verbose_name="grid (kg per kWh)"
                    ),
                ),
                (
                    "is_fallback",
                    models.BooleanField(
                        default=False, help_text="Prices models that match no rule.", verbose_name="fallback"
                    ),
                ),
                (
                    "above_active_b",
                    models.FloatField(
                        blank=True,
                        help_text=(
                            "Takes models whose name states more active parameters than this, up to the next tier's"
                            " figure."
                        ),
                        null=True,
                        verbose_name="sizes above (billions)",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="methodology.factorversion"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]

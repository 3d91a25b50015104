"""How the two large tables are laid out, which Django's models cannot say.

On SQLite, altering either table rebuilds it with a rowid. A later migration that does so must repeat this step.
"""

from typing import Any

from django.db import migrations


def lay_out(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        # Keys compare as bytes, which is quicker and makes a prefix a range. Spare room lets totals update in place.
        editor.execute('ALTER TABLE usage_entry ALTER COLUMN key TYPE text COLLATE "C"')
        editor.execute("ALTER TABLE usage_total SET (fillfactor = 50)")
        return
    for name in ("Entry", "Total"):
        model = apps.get_model("usage", name)
        create, parameters = editor.table_sql(model)
        editor.execute(f"DROP TABLE {model._meta.db_table}")
        editor.execute(f"{create} WITHOUT ROWID", parameters or None)


class Migration(migrations.Migration):
    dependencies = [("usage", "0001_initial")]
    operations = [migrations.RunPython(lay_out)]

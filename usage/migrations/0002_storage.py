"""How the two large tables are laid out, which Django's models cannot say.

On SQLite, altering the entries' table rebuilds it with a rowid. A later migration that does so must repeat this step.
"""

from typing import Any

from django.db import migrations


def lay_out(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        # Keys compare as bytes, which is quicker and makes a prefix a range.
        editor.execute('ALTER TABLE usage_entry ALTER COLUMN key TYPE text COLLATE "C"')
        # Blocks stay uncompressed in their page, with room to be updated there.
        editor.execute("ALTER TABLE usage_totals ALTER COLUMN cells SET STORAGE PLAIN, SET (fillfactor = 60)")
        return
    create, parameters = editor.table_sql(apps.get_model("usage", "Entry"))
    editor.execute("DROP TABLE usage_entry")
    editor.execute(f"{create} WITHOUT ROWID", parameters or None)


class Migration(migrations.Migration):
    dependencies = [("usage", "0001_initial")]
    operations = [migrations.RunPython(lay_out)]

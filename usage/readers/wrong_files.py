"""Files that people mistake for usage, named for what they are."""

from usage.files.documents import Unrecognised
from usage.files.tables import Table

COST_EXPORT = "is {}'s cost export, which has no token counts. Download the usage export instead."


def refuse_wrong_file(table: Table) -> None:
    document = table.document
    has_tokens = any(word in name for name in table.names for word in ("inputtoken", "outputtoken", "prompttoken"))
    results = [
        result for item in document.sample if isinstance(item.get("results"), list) for result in item["results"]
    ]
    if document.is_json_below_a_remark:
        cause = "is JSON with other text above it, such as a comment or a code fence. Remove that text."
    elif not table.names:
        cause = "is empty."
    elif table.has("starttime", "amountvalue"):
        cause = COST_EXPORT.format("OpenAI")
    elif table.has("costusd") and (table.has("tokentype") or table.has("usagedateutc")) and not has_tokens:
        cause = COST_EXPORT.format("Anthropic")
    elif any(isinstance(result, dict) and "amount" in result for result in results):
        cause = COST_EXPORT.format("a provider")
    elif table.has("kind", "maxmode", "tokens") and not table.has("cacheread"):
        cause = "is a Cursor export with one token total and no split into input and output. Export it again."
    elif table.has("vendor", "amount") and not has_tokens and not table.has("output"):
        cause = "looks like a list of invoices. Add it on the Invoices page, or with import_invoices."
    else:
        return
    raise Unrecognised(f"{document.name} {cause}")

import pytest

from tests.support.company import event
from usage.models import Series

ADDRESS = "someone@example.com"
FILE = f"timestamp,model,user,output\n2026-04-05T10:00:00Z,o3,{ADDRESS},5\n"


@pytest.mark.parametrize("role", ["member", "auditor"])
def test_only_owners_and_admins_see_user_labels(acme, role):
    acme.push(event(user=ADDRESS))
    acme.submit("departments/", department="Sales", label="user", values=ADDRESS)
    acme.close()
    assert ADDRESS in acme.read("?range=all", "admin")
    for page in ("?range=all", "departments/", "settings/activity/", "reports/", "reports/2026-01/", "receipts/1/"):
        assert ADDRESS not in acme.get(page, role).content.decode()
    for page in ("by/user/", "by/user.csv", f"?user={ADDRESS}", f"why.csv?user={ADDRESS}"):
        assert acme.get(page, role).status_code == 403
    statement = acme.get(f"reports/?label=user&name={ADDRESS}&first=2026-03-01&last=2026-03-01", role)
    assert statement["Content-Type"].startswith("text/html")


@pytest.mark.parametrize(("policy", "label"), [("hash", "hashed-"), ("drop", "(none)")])
def test_labels_can_be_hashed_or_dropped_on_arrival(acme, policy, label):
    acme.submit("settings/", name="Acme", fiscal_start_month=1, currency="USD", user_labels=policy)
    call = event(user=ADDRESS, output=2)
    assert acme.push(call, call)["duplicates"] == 1
    acme.load(FILE)
    ((key, output),) = acme.by("user").items()
    assert (key.startswith(label), output) == (True, 7)
    assert not Series.objects.filter(user_label=ADDRESS).exists()


def test_erasing_a_label_changes_no_total_and_no_receipt(acme):
    acme.push(event(user=ADDRESS, output=2), event(user="another", output=1))
    acme.load(FILE)
    before, receipt = acme.footprint(by="day"), acme.close()
    acme.submit("settings/erase/", user=ADDRESS)
    assert acme.by("user") == {"(erased)": 7, "another": 1}
    assert not Series.objects.filter(user_label=ADDRESS).exists()
    assert acme.load(FILE)["counted"] == 0
    assert (acme.footprint(by="day"), acme.close()) == (before, receipt)

import json

from tests.support.loopback import Loopback, require

KEY = "ecologi-key-0123456789"


class FakeEcologi(Loopback):
    """Buys once for each idempotency key. `before` and `after` run on either side of the purchase, and may fail."""

    def __init__(self):
        self.orders, self.before, self.after, self.usd_per_kg = {}, [], [], 0.2215

    @property
    def bought_kg(self):
        return sum(order["number"] for order in self.orders.values() if not order.get("test"))

    def answer(self, request):
        require(request.path == "/impact/carbon-removal", 404)
        require(request.headers["Authorization"] == f"Bearer {KEY}", 401)
        require(request.headers["Content-Type"] == "application/json")
        order = json.loads(request.body)
        require(order.keys() <= {"number", "test", "name"} and type(order["number"]) is int and order["number"] >= 1)
        if self.before:
            self.before.pop(0)()
        self.orders.setdefault(request.headers["Idempotency-Key"] or object(), order)
        if self.after:
            self.after.pop(0)()
        return {"amount": order["number"] * self.usd_per_kg, "currency": "USD"}

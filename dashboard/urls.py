from django.urls import include, path

from dashboard.views import budgets, company, insights, overview, quality

EXPORTING = {"why": insights.why, "savings": insights.savings, "compare": insights.compare, "budgets": budgets.budgets}

pages = [
    path("", overview.dashboard, name="dashboard"),
    path("first-usage/", overview.first_usage, name="first_usage"),
    path("by/<slug:label>/", overview.breakdown, name="breakdown"),
    path("by/<slug:label>.<slug:extension>", overview.export, name="export"),
    path("explain/", insights.explain, name="explain"),
    *(path(f"{name}/", view, name=name) for name, view in EXPORTING.items()),
    *(path(f"{name}.<slug:extension>", view, name=f"{name}_export") for name, view in EXPORTING.items()),
    path("budgets/<int:pk>/delete/", budgets.delete_budget, name="delete_budget"),
    path("models/", quality.inbox, name="unknown_models"),
    path("models/aliases/<int:pk>/delete/", quality.remove_alias, name="remove_alias"),
    path("overlaps/", quality.overlaps, name="overlaps"),
    path("invoices/", company.invoices, name="invoices"),
    path("invoices/<int:pk>/delete/", company.delete_invoice, name="delete_invoice"),
    path("coverage/", company.coverage_page, name="coverage"),
    path("coverage/exclusions/<int:pk>/delete/", company.remove_exclusion, name="remove_exclusion"),
    path("departments/", company.departments, name="departments"),
    path("departments/<int:pk>/delete/", company.remove_department_rule, name="remove_department_rule"),
]

urlpatterns = [path("", overview.home, name="home"), path("o/<slug:slug>/", include(pages))]

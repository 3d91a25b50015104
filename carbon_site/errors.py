"""Failures as JSON for programs and as a page for people."""

from django.core.exceptions import DisallowedHost, PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

HEADINGS = {
    403: "Not allowed",
    404: "Not found",
    500: "Something went wrong",
    503: "Back in a moment",
}


def failure(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith(("/api/v1", "/v1/", "/healthz", "/readyz")):
        return JsonResponse({"error": message}, status=status)
    # Rendered without the request, so that it needs no database.
    page = render_to_string("error.html", {"heading": HEADINGS.get(status, "That did not work"), "message": message})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return failure(request, 400, "This site does not answer at this address. Its operator can set CARBON_URL.")
    return failure(request, 400, "The request is malformed, or past a size limit.")


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    return failure(request, 403, str(exception) or "Your role does not allow this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return failure(request, 403, "The form has expired. Go back, reload the page and send it again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 404, "There is nothing at this address, or it belongs to an organisation you are not in.")


def server_error(request: HttpRequest) -> HttpResponse:
    return failure(request, 500, "The fault is ours, and it has been logged.")

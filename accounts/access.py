"""Who may open a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import cache_control

from accounts.models import Membership, Organisation, Role, User

LAST_ORGANISATION = "organisation"


class MemberRequest(HttpRequest):
    user: User
    membership: Membership
    organisation: Organisation


Page = Callable[Concatenate[MemberRequest, ...], HttpResponse]


def require_role(request: MemberRequest, role: Role) -> None:
    if not request.membership.at_least(role):
        raise PermissionDenied(f"This needs the {role} role or higher, and yours is {request.membership.role}.")


def member_page(role: Role = Role.AUDITOR, *, to_change: Role = Role.ADMIN) -> Callable[[Page], Callable[..., Any]]:
    """A page of the organisation in the URL: `role` may read it, and `to_change` post to it. Outsiders get 404."""

    def decorate(view: Page) -> Callable[..., Any]:
        @wraps(view)
        def guarded(plain: HttpRequest, /, slug: str, **arguments: Any) -> HttpResponse:
            request = cast(MemberRequest, plain)
            memberships = request.user.memberships.select_related("organisation")
            request.membership = get_object_or_404(memberships, organisation__slug=slug)
            request.organisation = request.membership.organisation
            require_role(request, role)
            if request.method not in {"GET", "HEAD"}:
                require_role(request, to_change)
            if request.session.get(LAST_ORGANISATION) != slug:
                request.session[LAST_ORGANISATION] = slug
            return view(request, **arguments)

        return cache_control(private=True, no_cache=True)(login_required(guarded))

    return decorate


def go_to(request: MemberRequest, page: str, *arguments: object) -> HttpResponse:
    return redirect(page, request.organisation.slug, *arguments)


def memberships_of(request: HttpRequest) -> list[Membership]:
    """The person's memberships, with the organisation that they last opened first."""
    if not request.user.is_authenticated:
        return []
    last = request.session.get(LAST_ORGANISATION)
    found = request.user.memberships.select_related("organisation").order_by("organisation__name")
    return sorted(found, key=lambda membership: membership.organisation.slug != last)


def page_context(request: HttpRequest) -> dict[str, Any]:
    memberships = memberships_of(request)
    current = memberships[0] if memberships else None
    return {
        "memberships": memberships,
        "membership": current,
        "org": current and current.organisation,
        "has_mail": bool(settings.EMAIL_URL),
        "open_signup": settings.OPEN_SIGNUP,
    }

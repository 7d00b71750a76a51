"""The agent's rules, by project: deciding on them, enforcing them, and whether they helped."""

from collections.abc import Callable
from functools import partial

from starlette.responses import Response

from soulkeep.api.rules import RuleInfo
from soulkeep.web.app.context import RequestContext, get, post

_STATUSES = ("active", "proposed", "held", "retired", "rejected")
_QUOTES = 4


@get("/rules")
def show(context: RequestContext) -> Response:
    soul = context.soul
    by_project: dict[str, list[RuleInfo]] = {}
    for rule in soul.rules.list(statuses=_STATUSES, look=False):  # by support, so a decision moves none
        by_project.setdefault(rule.project or "", []).append(rule)
    return context.page(
        "rules",
        "rules",
        projects=sorted(by_project.items()),
        given_to=soul.hosts.installed_with("rules"),
        enforced_in=soul.hosts.installed_with("checks"),
        quotes=partial(soul.history.quotes, limit=_QUOTES),
    )


@post("/rules")
def add(context: RequestContext) -> Response:
    rules = context.soul.rules
    known = {rule.id: rule for rule in rules.list(statuses=_STATUSES, look=False)}
    rule = rules.add(context["text"], context.path("project"))
    before = known.get(rule.id)
    return context.stay(
        context.say("web_app.rules.done.accept"),
        lambda soul: soul.rules.put_back(before) if before else soul.rules.retire(rule.id),
    )


@post("/rule")
def decide(context: RequestContext) -> Response:
    rules = context.soul.rules
    before = rules.get(context["id"])
    checks = {
        kind: names
        for kind in ("programs", "paths")
        if (names := [line.strip() for line in context[kind].splitlines() if line.strip()])
    }
    actions: dict[str, Callable[[str], RuleInfo]] = {
        "accept": rules.accept,
        "edit": partial(rules.accept, text=context["value"]),
        "reject": rules.reject,
        "retire": rules.retire,
        "enforce": partial(rules.enforce, checks=checks),
        "relax": partial(rules.enforce, off=True),
    }
    context.chosen(actions)(before.id)
    notice = context.say(f"web_app.rules.done.{context['choice']}")
    return context.stay(notice, lambda soul: soul.rules.put_back(before))

"""Slack's events and button presses, as messages for the core."""

import re
import time
from collections.abc import Mapping
from typing import Any

from assistant.frontends.bots.platform import Attachment, Incoming, Said
from assistant.settings import SlackSettings
from assistant.text.cues import asks, reports_trouble
from assistant.text.slack import message_text

Payload = Mapping[str, Any]
_BY_PEOPLE = (None, "file_share", "thread_broadcast")
_WORTH_ANSWERING_SECONDS = 86400


def is_by_bot(message: Payload) -> bool:
    return bool(message.get("bot_id")) or message.get("user") == "USLACKBOT"


def said_in(message: Payload, *, is_accepted: bool = False) -> Said:
    """A forwarded message counts as pasted; a link's preview does not."""
    shared = [
        item
        for item in message.get("attachments") or ()
        if item.get("is_share") or item.get("is_msg_unfurl")
    ]
    return Said(
        is_accepted=is_accepted,
        text="\n".join(message_text(item) for item in [message, *shared]),
        attachments=[
            Attachment(
                name=file.get("name") or "file", handle=file.get("url_private") or file["id"]
            )
            for item in [message, *shared]
            for file in item.get("files") or ()
        ],
    )


def from_event(event: Payload, bot_user: str, settings: SlackSettings) -> Incoming | None:
    if event.get("type") in ("reaction_added", "reaction_removed"):
        return _reaction(event, settings)
    if event.get("type") not in ("message", "app_mention"):
        return None
    if _is_form(event):
        # It is posted in the workflow's name, and mentions whoever filled it in.
        named = (who for who in re.findall(r"<@(\w+)", event.get("text") or "") if who != bot_user)
        event = {**event, "user": next(named, event["bot_id"])}
    elif (
        event.get("subtype") not in _BY_PEOPLE
        or is_by_bot(event)
        or event.get("user") in (None, bot_user)
    ):
        return None
    channel, thread, said = event["channel"], event.get("thread_ts"), said_in(event)
    is_direct = event.get("channel_type") == "im" or channel.startswith("D")
    is_asked = (
        is_direct or event["type"] == "app_mention" or f"<@{bot_user}" in (event.get("text") or "")
    )
    if not (is_asked or _may_be_a_question(event, said, settings)):
        return None
    return Incoming(
        kind="asked" if is_asked else "overheard",
        key=f"{channel} {event['ts']}",
        text=said.text,
        attachments=said.attachments,
        room=channel,
        person=event["user"],
        conversation=channel if is_direct else thread or event["ts"],
        is_direct=is_direct,
        is_thread=not is_direct,
        expires=time.time() + _WORTH_ANSWERING_SECONDS,
        route={
            "ts": event["ts"],
            "thread": thread or ("" if is_direct else event["ts"]),
            "event": event["type"],
        },
    )


def _is_form(event: Payload) -> bool:
    """Only a new post: a workflow that replies in threads might answer this bot for ever."""
    is_workflow = event.get("workflow_id") or (event.get("bot_profile") or {}).get(
        "is_workflow_bot"
    )
    is_new = event.get("subtype") in (None, "bot_message") and event.get("thread_ts") in (
        None,
        event.get("ts"),
    )
    return bool(is_workflow and is_new and event.get("bot_id"))


def _may_be_a_question(event: Payload, said: Said, settings: SlackSettings) -> bool:
    return (
        event["channel"] in settings.listen
        and event.get("thread_ts") in (None, event["ts"])
        and event["user"] not in settings.maintainers
        and bool(said.attachments or asks(said.text) or reports_trouble(said.text))
    )


def _reaction(event: Payload, settings: SlackSettings) -> Incoming | None:
    item, name = event["item"], event["reaction"].partition("::")[0]
    is_acceptance = item.get("type") == "message" and name == settings.accept_reaction.strip(":")
    if not is_acceptance or event["user"] not in settings.maintainers:
        return None
    return Incoming(
        kind="accept" if event["type"] == "reaction_added" else "withdraw",
        key=f"{event['type']} {item['channel']} {event['event_ts']}",
        room=item["channel"],
        person=event["user"],
        conversation="",  # Only a call tells which thread the reply is in.
        is_thread=True,
        about=item["ts"],
        expires=time.time() + _WORTH_ANSWERING_SECONDS,
        route={"ts": item["ts"], "thread": ""},
    )


def from_action(body: Payload) -> Incoming | None:
    action = body["actions"][0]
    if action.get("action_id") not in ("helpful", "unhelpful"):
        return None
    return Incoming(
        kind=action["action_id"],
        key=f"{body['user']['id']} {action['value']} {action.get('action_ts') or time.time()}",
        room=body["channel"]["id"],
        person=body["user"]["id"],
        conversation="",
        about=action["value"],
        expires=time.time() + _WORTH_ANSWERING_SECONDS,
        route={"ts": "", "thread": body.get("message", {}).get("thread_ts", "")},
    )

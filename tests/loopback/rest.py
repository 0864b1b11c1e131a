"""The REST API, with injected failures and a record of every request."""

import asyncio
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import ceil

from aiohttp import web
from discord import ChannelType, InteractionResponseType

from tests.loopback import payloads
from tests.loopback.gateway import Gateway
from tests.loopback.state import Channel, Guild, Interaction, Message, Sent, World, snowflake

API = "/api/v10"
MAX_CONTENT = 2000
LOADING = 1 << 7  # The flag on a deferred answer.
POSTS_IN_A_WINDOW, WINDOW_SECONDS = 5, 5
ROUTES = []


def route(method: str, path: str):
    """Register a handler, which returns JSON data or, for 204, nothing."""

    def register(handler):
        ROUTES.append((method, API + path, handler))
        return handler

    return register


class Refusal(Exception):
    def __init__(self, status: int, code: int, message: str) -> None:
        self.status = status
        self.body = {"code": code, "message": message}


@dataclass
class Fault:
    request_pattern: str
    status: int
    times: int
    skip: int
    retry_after: float
    is_global: bool


@dataclass
class Hold:
    """A request that gets no answer until `release` is set."""

    request_pattern: str
    skip: int
    has_arrived: bool = False
    release: asyncio.Event = field(default_factory=asyncio.Event)

    def takes(self, line: str) -> bool:
        if self.has_arrived or not re.search(self.request_pattern, line):
            return False
        self.has_arrived = not self.skip
        self.skip -= 1
        return self.has_arrived


@dataclass
class Window:
    """What is left of one channel's limit on posts."""

    ends_at: float = 0.0
    remaining: int = 0

    def take(self) -> bool:
        if time.monotonic() >= self.ends_at:
            self.ends_at, self.remaining = time.monotonic() + WINDOW_SECONDS, POSTS_IN_A_WINDOW
        if not self.remaining:
            return False
        self.remaining -= 1
        return True

    @property
    def headers(self) -> dict[str, str]:
        seconds = _seconds_until(self.ends_at)
        return {
            "X-RateLimit-Bucket": "posts",
            "X-RateLimit-Limit": str(POSTS_IN_A_WINDOW),
            "X-RateLimit-Remaining": str(self.remaining),
            "X-RateLimit-Reset": f"{time.time() + seconds:.3f}",
            "X-RateLimit-Reset-After": str(seconds),
        }


class Rest:
    def __init__(self, world: World, gateway: Gateway) -> None:
        self.world = world
        self.gateway = gateway
        self.faults: list[Fault] = []
        self.holds: list[Hold] = []
        self.requests: list[str] = []  # Such as "GET /channels/1/messages?limit=100".
        self.unknown_routes: list[str] = []
        self.too_fast: list[str] = []  # The posts that were refused as over their channel's limit.
        self._windows: defaultdict[str, Window] = defaultdict(Window)
        self._global_limit_ends_at = 0.0

    def routes(self) -> list[web.RouteDef]:
        return [
            *(web.route(method, path, self._serving(handler)) for method, path, handler in ROUTES),
            web.get("/attachments/{channel}/{message}/{name}", self._attachment),
            web.route("*", "/{anything:.+}", self._unknown),
        ]

    def _serving(self, handler):
        async def serve(request: web.Request) -> web.Response:
            self.requests.append(line := _describe(request))
            for hold in [hold for hold in self.holds if hold.takes(line)]:
                await hold.release.wait()
            if failure := self._injected_failure(line):
                return failure
            if time.monotonic() < self._global_limit_ends_at and "interaction" not in request.match_info:
                return _rate_limited(self._global_limit_ends_at, is_global=True)
            if not (self.world.limits_posts and handler is Rest.send):
                return await self._answer(handler, request)
            window = self._windows[request.match_info["channel"]]
            is_taken, headers = window.take(), window.headers
            if is_taken:
                response = await self._answer(handler, request)
            else:
                self.too_fast.append(line)
                response = _rate_limited(window.ends_at, is_global=False)
            response.headers.update(headers)
            return response

        return serve

    async def _answer(self, handler, request: web.Request) -> web.Response:
        try:
            authorised = request.headers.get("Authorization") == f"Bot {self.world.token}"
            if not authorised and "interaction" not in request.match_info:
                raise Refusal(401, 0, "401: Unauthorized")
            data = await handler(self, request)
        except Refusal as refusal:
            return _json(refusal.body, refusal.status)
        return web.Response(status=204) if data is None else _json(data)

    def _injected_failure(self, line: str) -> web.Response | None:
        for fault in self.faults:
            if not fault.times or not re.search(fault.request_pattern, line):
                continue
            if fault.skip:
                fault.skip -= 1
                continue
            fault.times -= 1
            if fault.is_global:
                self._global_limit_ends_at = time.monotonic() + fault.retry_after
                return _rate_limited(self._global_limit_ends_at, is_global=True)
            body = {"code": 0, "message": "Injected failure", "retry_after": fault.retry_after}
            return _json(body, fault.status)
        return None

    async def _unknown(self, request: web.Request) -> web.Response:
        self.unknown_routes.append(_describe(request))
        return _json({"code": 0, "message": "404: Not Found"}, 404)

    async def _attachment(self, request: web.Request) -> web.Response:
        return web.Response(body=dict(self._message(request).files)[request.match_info["name"]])

    @route("GET", "/users/@me")
    async def current_user(self, request):
        return payloads.user(self.world.bot)

    @route("GET", r"/users/{user:\d+}")
    async def user(self, request):
        return payloads.user(_find(self.world.users, request, "user", 10013))

    @route("POST", "/users/@me/channels")
    async def open_dm(self, request):
        recipient = self.world.users[int((await request.json())["recipient_id"])]
        return payloads.channel(self.world.dm_with(recipient))

    @route("GET", "/oauth2/applications/@me")
    async def application(self, request):
        return payloads.application(self.world)

    @route("GET", "/gateway")
    @route("GET", "/gateway/bot")
    async def gateway_address(self, request):
        limit = self.gateway.session_start_limit
        return {"url": self.world.gateway_url, "shards": self.world.shard_count, "session_start_limit": limit}

    @route("GET", "/applications/{application}/commands")
    @route("PUT", "/applications/{application}/commands")
    async def commands(self, request):
        if request.method == "PUT":
            defaults = {"application_id": str(self.world.bot.id), "description": ""}
            self.world.commands = [
                defaults | each | {"id": str(snowflake())} for each in await request.json()
            ]
        return self.world.commands

    @route("GET", r"/guilds/{guild}/members/{user:\d+}")
    async def member(self, request):
        guild = self._guild(request)
        if user := guild.member(int(request.match_info["user"])):
            return payloads.member(guild, user)
        raise Refusal(404, 10007, "Unknown Member")

    @route("GET", "/guilds/{guild}/threads/active")
    async def active_threads(self, request):
        return {"threads": payloads.active_threads(self.world, self._guild(request)), "members": []}

    @route("GET", "/channels/{channel}")
    async def channel(self, request):
        return payloads.channel(self._channel(request))

    @route("GET", "/channels/{channel}/thread-members/{user}")
    async def thread_member(self, request):
        thread, user_id = self._channel(request), request.match_info["user"]
        if all(str(user.id) != user_id for user in thread.members):
            raise Refusal(404, 10007, "Unknown Member")
        return {"id": str(thread.id), "user_id": user_id, "join_timestamp": payloads.LONG_AGO, "flags": 0}

    @route("GET", "/channels/{channel}/threads/archived/{kind:public|private}")
    @route("GET", "/channels/{channel}/users/@me/threads/archived/{kind:private}")
    async def archived_threads(self, request):
        private, joined = request.match_info["kind"] == "private", "@me" in request.path
        parent = self._channel(
            request, "manage_threads" if private and not joined else "read_message_history"
        )
        threads = [
            thread
            for thread in parent.guild.channels
            if thread.parent is parent
            and thread.archived_at
            and (thread.type is ChannelType.private_thread) == private
            and (not joined or self.world.bot in thread.members)
        ]
        # Joined threads are paged by id, the others by when they were archived.
        threads.sort(key=(key := lambda thread: thread.id if joined else thread.archived_at), reverse=True)
        if before := request.query.get("before"):
            anchor = int(before) if joined else datetime.fromisoformat(before)
            threads = [thread for thread in threads if key(thread) < anchor]
        limit = int(request.query.get("limit", 50))
        page = [payloads.channel(thread) for thread in threads[:limit]]
        return {"threads": page, "members": [], "has_more": len(threads) > limit}

    @route("GET", "/channels/{channel}/messages")
    async def history(self, request):
        channel, query = self._channel(request), request.query
        if not channel.permissions_for(self.world.bot).read_message_history:
            return []
        limit = int(query.get("limit", 50))
        if not 1 <= limit <= 100 or "around" in query:
            raise Refusal(400, 50035, "Pages hold 1 to 100 messages, before or after an id")
        before, after = (int(query[name]) if name in query else None for name in ("before", "after"))
        return [payloads.message(self.world, message) for message in channel.page(limit, before, after)]

    @route("POST", "/channels/{channel}/typing")
    @route("PUT", "/channels/{channel}/messages/{message}/reactions/{emoji}/@me")
    async def accept(self, request):
        self._channel(request)

    @route("POST", "/channels/{channel}/messages")
    async def send(self, request):
        in_thread = self._channel(request).parent
        channel = self._channel(request, "send_messages_in_threads" if in_thread else "send_messages")
        return payloads.message(self.world, self._post(channel, *await _read(request)))

    @route("*", "/channels/{channel}/messages/{message}")
    async def one_message(self, request):
        return await self._get_edit_or_delete(request, self._message(request))

    @route("POST", "/interactions/{interaction}/{token}/callback")
    async def callback(self, request):
        interaction = self._interaction(request)
        body, files = await _read(request)
        if interaction.callback:
            raise Refusal(400, 40060, "Interaction has already been acknowledged")
        data, message = body.get("data") or {}, interaction.message
        match InteractionResponseType(body["type"]):
            case InteractionResponseType.channel_message:
                message = self._post(interaction.channel, data, files)
            case InteractionResponseType.deferred_channel_message:
                # The "thinking" placeholder is no post until the first follow-up or edit fills it.
                message = Message(
                    interaction.channel, self.world.bot, "", flags=data.get("flags", 0) | LOADING
                )
            case InteractionResponseType.message_update:
                self._edit(message, data, files)
        interaction.callback, interaction.answered_at, interaction.original = (
            body,
            time.perf_counter(),
            message,
        )
        answer = {
            "interaction": {"id": str(interaction.id), "response_message_id": message and str(message.id)}
        }
        if message:
            answer["resource"] = {"type": body["type"], "message": payloads.message(self.world, message)}
        return answer

    @route("POST", "/webhooks/{application}/{interaction}")
    async def follow_up(self, request):
        interaction = self._interaction(request)
        if (message := interaction.original) is None:
            raise Refusal(404, 10015, "Unknown Webhook")
        if message.flags & LOADING:
            self._edit(message, *await _read(request))
        else:
            message = self._post(interaction.channel, *await _read(request))
        return payloads.message(self.world, message)

    @route("*", "/webhooks/{application}/{interaction}/messages/{message}")
    async def interaction_message(self, request):
        interaction = self._interaction(request)
        if request.match_info["message"] == "@original" and interaction.original:
            return await self._get_edit_or_delete(request, interaction.original)
        posted = {sent.message.id: sent.message for sent in self.world.posts}
        return await self._get_edit_or_delete(request, _find(posted, request, "message", 10008))

    async def _get_edit_or_delete(self, request: web.Request, message: Message) -> dict | None:
        if request.method == "DELETE":
            if message.id in message.channel.messages:
                message.channel.remove(message)
                deleted = payloads.place(message.channel) | {"id": str(message.id)}
                self.gateway.dispatch_in(message.channel, "MESSAGE_DELETE", deleted)
            return None
        if request.method == "PATCH":
            self._edit(message, *await _read(request))
        return payloads.message(self.world, message)

    def _post(self, channel: Channel, body: dict, files: tuple) -> Message:
        if not (files or (body.get("content") or "").strip() or body.get("embeds") or body.get("components")):
            raise Refusal(400, 50006, "Cannot send an empty message")
        message = Message(channel, self.world.bot, "", flags=body.get("flags", 0))
        if reference := body.get("message_reference"):
            message.reply_to = channel.messages.get(int(reference["message_id"]))
            if message.reply_to is None and reference.get("fail_if_not_exists", True):
                raise Refusal(400, 50035, "Unknown message to reply to")
        _fill(message, body, files)
        self._publish(message, body)
        return message

    def _edit(self, message: Message, body: dict, files: tuple) -> None:
        _fill(message, body, files)
        if message.flags & LOADING:
            message.flags &= ~LOADING
            self._publish(message, body)
        else:
            message.edited_at = datetime.now(UTC)
            self.world.edits.append(Sent(message, message.content, body))
            self._echo("MESSAGE_UPDATE", message)

    def _publish(self, message: Message, body: dict) -> None:
        self.world.posts.append(Sent(message, message.content, body))
        if not message.ephemeral:
            message.channel.add(message)
        self._echo("MESSAGE_CREATE", message)

    def _echo(self, event: str, message: Message) -> None:
        if not message.ephemeral:
            self.gateway.dispatch_in(message.channel, event, payloads.message_event(self.world, message))

    def _guild(self, request: web.Request) -> Guild:
        return _find(self.world.guilds, request, "guild", 10004)

    def _channel(self, request: web.Request, needs: str = "view_channel") -> Channel:
        channel = _find(self.world.channels, request, "channel", 10003)
        permissions = channel.permissions_for(self.world.bot)
        if not permissions.view_channel:
            raise Refusal(403, 50001, "Missing Access")
        if not getattr(permissions, needs):
            raise Refusal(403, 50013, "Missing Permissions")
        return channel

    def _message(self, request: web.Request) -> Message:
        return _find(self._channel(request).messages, request, "message", 10008)

    def _interaction(self, request: web.Request) -> Interaction:
        return _find(self.world.interactions, request, "interaction", 10062)


def _find(by_id: dict, request: web.Request, name: str, error_code: int):
    try:
        return by_id[int(request.match_info[name])]
    except (KeyError, ValueError):
        raise Refusal(404, error_code, f"Unknown {name.title()}") from None


def _fill(message: Message, body: dict, files: tuple) -> None:
    content = body.get("content", message.content) or ""
    if len(content) > MAX_CONTENT:
        raise Refusal(400, 50035, f"Must be {MAX_CONTENT} or fewer in length")
    message.content = content
    message.components = tuple(body.get("components", message.components) or ())
    message.embeds = tuple(body.get("embeds", message.embeds) or ())
    message.files = files or message.files


async def _read(request: web.Request) -> tuple[dict, tuple]:
    """A request's JSON body and its files."""
    if request.content_type == "application/json":
        return await request.json(), ()
    form = await request.post()
    files = tuple(
        (part.filename, part.file.read()) for part in form.values() if isinstance(part, web.FileField)
    )
    return json.loads(form["payload_json"]), files


def _describe(request: web.Request) -> str:
    return f"{request.method} {request.path_qs.removeprefix(API)}"


def _seconds_until(moment: float) -> float:
    return ceil((moment - time.monotonic()) * 1000) / 1000


def _rate_limited(until: float, *, is_global: bool) -> web.Response:
    seconds = _seconds_until(until)
    response = _json(
        {"message": "You are being rate limited.", "retry_after": seconds, "global": is_global}, 429
    )
    response.headers["Retry-After"] = str(ceil(seconds))
    response.headers["X-RateLimit-Scope"] = "global" if is_global else "user"
    if is_global:
        response.headers["X-RateLimit-Global"] = "true"
    return response


def _json(data: object, status: int = 200) -> web.Response:
    # discord.py ignores a body whose type names a charset, takes a 429 without Via for a ban,
    # and sends one request at a time on a route until it is told the route's limit.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    if status != 429:
        headers |= {
            "X-Ratelimit-Limit": "1000",
            "X-Ratelimit-Remaining": "999",
            "X-Ratelimit-Reset-After": "1",
        }
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)

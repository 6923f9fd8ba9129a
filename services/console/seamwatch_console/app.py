"""The page, the login, and the guards that every request passes."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

import grpc
from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from seamwatch.client import Client
from seamwatch.server_settings import is_loopback
from seamwatch.site import Site
from seamwatch_console.logins import LIFETIME_SECONDS, Logins
from seamwatch_console.routes import routes

PAGE = Path(__file__).parent / "page"
COOKIE = "seamwatch"
LARGEST_BODY = 65_536
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.FAILED_PRECONDITION: 409,
}


def make_app(current: Callable[[], Site], client: Client) -> FastAPI:
    app, logins = FastAPI(openapi_url=None), Logins(current().api)

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        request.state.operator = logins.operator(request.cookies.get(COOKIE, ""))
        refusal = _refusal(request, logins)
        response = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else await proceed(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(grpc.RpcError)
    def pass_on(_: Request, error: Any) -> Response:
        return JSONResponse({"detail": error.details()}, STATUSES.get(error.code(), 503))

    @app.post("/login")
    def login(name: Annotated[str, Body(max_length=100)], token: Annotated[str, Body()], response: Response) -> None:
        if not name.strip() or (cookie := logins.cookie_for(name.strip(), token)) is None:
            raise HTTPException(401, "wrong token")
        response.set_cookie(
            COOKIE, cookie, LIFETIME_SECONDS, secure=bool(current().tls), httponly=True, samesite="strict"
        )

    @app.post("/logout")
    def logout(response: Response) -> None:
        response.delete_cookie(COOKIE)

    app.include_router(routes(current, client), prefix="/api")
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


def _refusal(request: Request, logins: Logins) -> tuple[int, str] | None:
    """Another site open in the operator's browser can neither set a header here nor borrow a loopback name."""
    if not logins.are_needed and not is_loopback(f"{request.url.hostname}:0"):
        return 403, "with no token in the site file, the console answers only as localhost"
    if request.method not in ("GET", "HEAD"):
        length = request.headers.get("content-length", "")
        if "x-seamwatch" not in request.headers:
            return 403, "the request did not come from the console's page"
        if not length.isdecimal() or int(length) > LARGEST_BODY:
            return 413, f"a request must state its length, of at most {LARGEST_BODY} bytes"
    if request.scope["path"].startswith("/api") and request.state.operator is None:
        return 401, "log in first"
    return None

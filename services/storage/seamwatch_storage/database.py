"""Opens a database and brings its schema up to date."""

import threading
from pathlib import Path
from sqlite3 import Connection as SqliteConnection

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError

from seamwatch.errors import SeamwatchError

MIGRATIONS = Path(__file__).parent / "migrations"
WRITE_LOCK = 0x5EA3
_MIGRATING = threading.Lock()
"""Alembic keeps its context in a global."""


def open_sqlite(path: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(path)))

    @event.listens_for(engine, "connect")
    def configure(connection: SqliteConnection, _: object) -> None:
        # Left to itself, sqlite3 commits each schema change, and a crash would leave half a migration.
        connection.isolation_level = None
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    try:
        migrate(engine)
    except DatabaseError as error:
        raise SeamwatchError(f"{path} cannot be used as Seamwatch's database: {error.orig}") from None
    return engine


def open_postgresql(url: str) -> Engine:
    """Connect only when first used, and never wait long on a server that has gone."""
    try:
        address = make_url(url)
        if address.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
    except (ArgumentError, ValueError):
        raise SeamwatchError("`database` should be a URL such as postgresql://user@host/seamwatch") from None
    patience = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
    return create_engine(
        address.set(drivername="postgresql+psycopg"), connect_args=patience, pool_pre_ping=True, pool_timeout=5
    )


def take_write_turn(connection: Connection) -> None:
    """Let one transaction write at a time, so that cursors are committed in the order that they were drawn."""
    if connection.dialect.name == "postgresql":
        # The timeout ends a writer that freezes in its turn, and would hold up all the others.
        connection.exec_driver_sql(
            f"SELECT set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock({WRITE_LOCK})"
        )


def trouble(error: DBAPIError) -> str:
    return f"PostgreSQL: {str(error.orig).splitlines()[0]}"


def migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _MIGRATING, engine.begin() as connection:
        take_write_turn(connection)
        config.attributes["connection"] = connection
        try:
            alembic.command.upgrade(config, "head")
        except alembic.util.CommandError:
            raise SeamwatchError("the database was written by a later Seamwatch: upgrade this one") from None

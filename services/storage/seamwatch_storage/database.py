"""Opens a database and brings its schema up to date."""

from pathlib import Path
from sqlite3 import Connection as SqliteConnection

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError

from seamwatch.errors import SeamwatchError

MIGRATIONS = Path(__file__).parent / "migrations"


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


def migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        try:
            alembic.command.upgrade(config, "head")
        except alembic.util.CommandError:
            raise SeamwatchError("the database was written by a later Seamwatch: upgrade this one") from None

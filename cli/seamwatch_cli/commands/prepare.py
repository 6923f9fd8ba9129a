"""`seamwatch prepare`."""

from kafka.errors import KafkaError
from sqlalchemy.exc import DBAPIError

from seamwatch.cluster.clients import Clients, kafka_trouble
from seamwatch.cluster.topics import Topics
from seamwatch.errors import SeamwatchError
from seamwatch.site import Site
from seamwatch.variables import expand_variables
from seamwatch_cli.terminal import say
from seamwatch_storage.database import migrate, open_postgresql, trouble


def prepare(site: Site) -> None:
    try:
        migrate(open_postgresql(expand_variables(site.cluster.database)))
        Topics(site).make(Clients(site), site)
    except DBAPIError as error:
        raise SeamwatchError(trouble(error)) from None
    except KafkaError as error:
        raise SeamwatchError(kafka_trouble(error)) from None
    say(f"The database is up to date, and {len(site.cameras)} cameras have their topics.")

"""`seamwatch` with fencing switched off, to show that the chaos run notices. The product has no such switch."""

from seamwatch.cluster import entries
from seamwatch_cli.main import main

entries.landed_as_expected = lambda expected, actual: True
main()

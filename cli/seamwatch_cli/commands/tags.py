"""`seamwatch tags`."""

import sys
from collections.abc import Iterator

from seamwatch.sheets import sheet
from seamwatch.site import Site
from seamwatch_gateway.tags import BLOCK, node_name, tags_of


def print_tags(site: Site) -> None:
    sys.stdout.buffer.writelines(sheet(_rows(site)))


def _rows(site: Site) -> Iterator[tuple[object, ...]]:
    yield "camera", "tag", "type", "access", "opcua_node", "modbus_address", "modbus_bit", "modbus_scale", "description"
    for camera in site.cameras:
        for tag in tags_of(camera):
            modbus = (
                (BLOCK * camera.slot + tag.register, tag.bit, tag.scale)
                if camera.slot and tag.register is not None
                else [None] * 3
            )
            access, node = "write" if tag.input else "read", f"ns=2;s={node_name(camera, tag)}"
            yield camera.id, tag.name, tag.type, access, node, *modbus, tag.description

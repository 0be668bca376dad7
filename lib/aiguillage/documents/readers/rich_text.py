"""RTF."""

import re
from collections.abc import Iterator

from aiguillage.documents.readers.blocks import Block, running_notes
from aiguillage.documents.readers.office import office_blocks
from aiguillage.errors import DocumentError

_CONTROL = re.compile(rb"\\[\\{}]|\\([a-z]+)(-?\d+)? ?")
_RUNNING = re.compile(rb"\{\\(?:header|footer)[lrf]?(?![a-z])")
_BRACE = re.compile(rb"\\.|[{}]", re.DOTALL)


def read_rtf(data: bytes) -> Iterator[Block]:
    data = _CONTROL.sub(_restyled, data.lstrip(b"\xef\xbb\xbf \r\n"))
    if not data.startswith(b"{\\rtf"):
        raise DocumentError("It is not really a .rtf file. Give it the ending of its real format.")
    yield from office_blocks(data, "rtf", italic_is_raised=True)
    code_page = b"".join(re.findall(rb"\\ansicpg\d+", data[:200]))
    parts = (b"{\\rtf1\\ansi%s %s" % (code_page, _rest_of_group(data, one.end())) for one in _RUNNING.finditer(data))
    blocks = (block for part in parts for block in office_blocks(part, "rtf", italic_is_raised=True))
    yield from running_notes(line for block in blocks for line in (block.header, block.text))


def _restyled(control: re.Match[bytes]) -> bytes:
    """anydoc follows italics and strikes through RTF's groups, so raised and unseen text are passed off as those."""
    name, off = control[1], control[2] == b"0"
    if name in (b"super", b"up", b"nosupersub"):
        return b"\\i0 " if off or name == b"nosupersub" else b"\\i "
    if name in (b"deleted", b"v", b"striked", b"mvfmf"):
        return b"\\strike0 " if off else b"\\strike "
    return b"\\ai " if name == b"i" else control[0]


def _rest_of_group(data: bytes, start: int) -> bytes:
    depth = 1
    for brace in _BRACE.finditer(data, start):
        depth += (brace[0] == b"{") - (brace[0] == b"}")
        if not depth:
            return data[start : brace.end()]
    return b"}"

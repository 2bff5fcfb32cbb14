"""rdata's parser, reading as it decompresses and passing over the code that objects carry along.

rdata 1.1 loses its place in compiled functions with attributes, which older SingleCellExperiment objects hold,
and stops at raw vectors and package environments. None of these is data.
"""

import bz2
import gzip
import lzma
from collections.abc import Callable
from typing import IO, Any

from rdata.parser import DEFAULT_ALTREP_MAP, RObject
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

from scgrid.core.errors import InputError

_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
# The type codes of R's serialisation format.
_LIST, _CALL, _BYTECODE, _RAW = 2, 6, 21, 24
_LIST_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES, _REPEAT, _FIRST_OF_REPEATS = 239, 240, 243, 244
_PACKAGE, _BASE_NAMESPACE, _UNBOUND, _NULL = 248, 250, 252, 254
_PAIRS = (_LIST, _CALL, _LIST_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES, _FIRST_OF_REPEATS)


def parse(stream: IO[bytes]) -> RObject:
    """The object of an `.rds` file, or the pair list of an `.rda` file's objects."""
    opener = _OPENERS.get(stream.read(2))
    stream.seek(0)
    content = opener(stream) if opener else stream
    mark = content.readline(5)
    if (content.readline(2) if mark.startswith(b"RDX") else mark) != b"X\n":
        raise InputError("it is not what R's saveRDS or save writes by default.")
    top = _Parser(content).parse_all().object
    if content.read(1):  # which also makes the decompressor check its sum
        raise InputError("it is damaged: more follows its object.")
    return top


class _Parser(ParserXDR):
    def __init__(self, content: Any) -> None:
        super().__init__(memoryview(b""), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP)
        self.file = content
        self._put_back: list[int] = []

    def parse_int(self) -> int:
        if self._put_back:
            return self._put_back.pop()
        if len(word := self.file.read(4)) < 4:
            raise EOFError("it ends within an object")
        return int.from_bytes(word, signed=True)

    def parse_R_object(self, reference_list: Any = None, *others: Any, **options: Any) -> RObject:
        references = [] if reference_list is None else reference_list
        flags = self.parse_int()
        if (kind := flags & 0xFF) not in (_RAW, _PACKAGE, _BASE_NAMESPACE, _UNBOUND):
            self._put_back.append(flags)
            return super().parse_R_object(references)
        null = RObject(parse_r_object_info(_NULL), None, None)
        if kind == _RAW:
            self.parse_string(self.parse_int())
            if parse_r_object_info(flags & ~0xFF | _LIST).attributes:
                self.parse_R_object(references)
        elif kind == _PACKAGE:
            self.parse_int()
            self._parse_vector_value(references)
            references.append(null)
        return null

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        self.parse_int()  # the number of repeats
        self._skip_code(reference_list)

    def _skip_code(self, references: list[RObject]) -> None:
        self.parse_R_object(references)
        for _ in range(self.parse_int()):
            if (kind := self.parse_int()) == _BYTECODE:
                self._skip_code(references)
            else:
                self._skip_expression(kind, references)

    def _skip_expression(self, kind: int, references: list[RObject]) -> None:
        while kind in _PAIRS:
            if kind == _FIRST_OF_REPEATS:
                _, kind = self.parse_int(), self.parse_int()
            if kind in (_LIST_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES):
                self.parse_R_object(references)
            self.parse_R_object(references)  # the tag
            self._skip_expression(self.parse_int(), references)
            kind = self.parse_int()
        if kind == _REPEAT:
            self.parse_int()
        else:
            self.parse_R_object(references)

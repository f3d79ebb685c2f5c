"""Frames to bytes and back. No I/O; every decoder skips noise and holds a bounded buffer."""

from dataclasses import dataclass

from fastcrc import crc16

SSP_START = 0x7F
LONGEST_COMMAND = 32
"""Bytes in a CCNET or ID-003 frame from a host. Only firmware downloads would be longer."""


def ssp_crc(data: bytes) -> bytes:
    """SSP's check bytes, for the frame and inside its encryption."""
    return crc16.cms(data).to_bytes(2, "little")


@dataclass(frozen=True)
class SspFrame:
    """One SSP frame. A reply carries the address and the sequence flag of its request."""

    address: int
    flag: bool
    data: bytes

    def encode(self) -> bytes:
        start = bytes([SSP_START])
        body = bytes([self.flag << 7 | self.address, len(self.data)]) + self.data
        return start + (body + ssp_crc(body)).replace(start, start * 2)


class SspDecoder:
    """Undoes SSP's byte stuffing. A frame is at most 259 bytes, and a damaged one is dropped."""

    def __init__(self) -> None:
        self._body = bytearray()
        self._in_frame = False
        self._after_start_byte = False

    @property
    def buffered(self) -> int:
        return len(self._body)

    def feed(self, data: bytes) -> list[SspFrame]:
        return [frame for byte in data if (frame := self._take(byte))]

    def _take(self, byte: int) -> SspFrame | None:
        stuffed = self._in_frame and self._after_start_byte
        if byte == SSP_START and not stuffed:
            self._after_start_byte = True
            return None
        if byte != SSP_START and self._after_start_byte:
            self._in_frame = True
            self._body.clear()
        self._after_start_byte = False
        if not self._in_frame:
            return None
        self._body.append(byte)
        if len(self._body) < 2 or len(self._body) < self._body[1] + 4:
            return None
        body, check = bytes(self._body[:-2]), self._body[-2:]
        self._in_frame = False
        self._body.clear()
        if ssp_crc(body) != check:
            return None
        return SspFrame(body[0] & 0x7F, bool(body[0] & 0x80), body[2:])


@dataclass(frozen=True)
class Framing:
    """CCNET's and ID-003's frame: a fixed prefix, the whole frame's length, data and a CRC."""

    prefix: bytes

    def encode(self, data: bytes) -> bytes:
        body = self.prefix + bytes([len(self.prefix) + 1 + len(data) + 2]) + data
        return body + crc16.kermit(body).to_bytes(2, "little")

    def data_of(self, frame: bytes) -> bytes:
        return frame[len(self.prefix) + 1 : -2]


CCNET = Framing(b"\x02\x03")
ID003 = Framing(b"\xfc")


@dataclass(frozen=True)
class Damaged:
    """A whole frame whose CRC is wrong."""

    frame: bytes

    def resembles(self, frame: bytes) -> bool:
        """Whether this could be `frame` with one byte changed."""
        return len(frame) == len(self.frame) and sum(map(int.__ne__, frame, self.frame)) == 1


class Decoder:
    """Finds the commands in a stream that has no stuffing.

    A start byte may be noise and a length may be damaged, so the decoder waits for neither: it
    takes the first sound frame anywhere in what it holds. That needs no timer, which a busy
    computer or a USB adapter's buffering would upset.
    """

    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._held = b""

    @property
    def buffered(self) -> int:
        return len(self._held)

    def feed(self, data: bytes) -> list[bytes | Damaged]:
        """The data of each sound frame, then a damaged frame if the host has ended on one."""
        if not data:
            return []
        stream, prefix = self._held + data, self._framing.prefix
        found: list[bytes | Damaged] = []
        damaged = None
        used, start = 0, stream.find(prefix)
        while 0 <= start < len(stream) - len(prefix):
            length = stream[start + len(prefix)]
            end, resume = start + length, start + 1
            if len(prefix) + 4 <= length <= LONGEST_COMMAND and end <= len(stream):
                frame = stream[start:end]
                command = self._framing.data_of(frame)
                if self._framing.encode(command) == frame:
                    found.append(command)
                    used, resume, damaged = end, end, None
                elif end == len(stream):
                    damaged = Damaged(frame)
            start = stream.find(prefix, resume)
        self._held = stream[used:][-LONGEST_COMMAND:]
        return [*found, damaged] if damaged else found

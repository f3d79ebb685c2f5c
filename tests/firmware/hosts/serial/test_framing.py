"""The frames that the protocols' descriptions spell out, and decoders under noise."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notegate.hosts.serial import essp
from notegate.hosts.serial.framing import CCNET, ID003, Damaged, Decoder, SspDecoder, SspFrame

h = bytes.fromhex
seeded = settings(derandomize=True, deadline=None, max_examples=100)

ENCRYPTED_POLL = "7F 00 11 7E 7F 7F D7 64 5D 60 F2 51 17 21 EE 22 CF 4C BD 73 2D DF F0"
ENCRYPTED_OK = "7F 00 11 7E 1B FD F0 50 09 E9 62 DF 3C 9B 99 03 B5 05 B5 02 D1 63"
CODECS = {
    "ssp": (SspDecoder, lambda data: SspFrame(0, True, data).encode(), lambda frame: frame.data),
    "ccnet": (lambda: Decoder(CCNET), CCNET.encode, lambda frame: frame),
    "id003": (lambda: Decoder(ID003), ID003.encode, lambda frame: frame),
}
KNOWN = [
    ("ssp", "11", "7F 80 01 11 65 82"),
    ("ssp", "07", "7F 80 01 07 12 02"),
    ("ssp", "F0 EE 02 CC", "7F 80 04 F0 EE 02 CC 6B 42"),
    ("ccnet", "33", "02 03 06 33 DA 81"),
    ("ccnet", "FF", "02 03 06 FF BA 8D"),
    ("ccnet", "81 01", "02 03 07 81 01 DD 3B"),
    ("id003", "11", "FC 05 11 27 56"),
    ("id003", "13 63", "FC 06 13 63 A2 D8"),
    ("id003", "15", "FC 05 15 03 10"),
]
each_codec = pytest.mark.parametrize("name", CODECS)
commands = st.lists(
    st.sampled_from(b"\x7f\x02\x03\xfc\x05\x06") | st.integers(0, 255), min_size=1, max_size=9
).map(bytes)


def decode(name, pieces):
    make, _, data_of = CODECS[name]
    decoder, found = make(), []
    for piece in pieces:
        found += [data_of(f) for f in decoder.feed(piece) if not isinstance(f, Damaged)]
        assert decoder.buffered <= 259
    return found


def split(stream, size):
    return [stream[at : at + size] for at in range(0, len(stream), size)]


@pytest.mark.parametrize(("name", "data", "frame"), KNOWN)
def test_known_frames_whole_bytewise_and_with_trailing_bytes(name, data, frame):
    data, frame = h(data), h(frame)
    assert CODECS[name][1](data) == frame
    for pieces in ([frame], split(frame, 1), [frame + frame[:3]]):
        assert decode(name, pieces) == [data]


@each_codec
@seeded
@given(sent=st.lists(commands, max_size=6), size=st.integers(1, 40), times=st.integers(1, 3))
def test_any_split_of_any_frames_gives_them_back(name, sent, size, times):
    stream = b"".join(map(CODECS[name][1], sent)) * times
    assert decode(name, split(stream, size)) == sent * times


@each_codec
@seeded
@given(noise=st.binary(max_size=600) | commands, sent=commands, size=st.integers(1, 40))
def test_after_any_noise_a_repeated_frame_gets_through(name, noise, sent, size):
    frame = CODECS[name][1](sent)
    assert decode(name, split(noise + frame * 2, size))[-1] == sent


@pytest.mark.parametrize(("name", "_", "frame"), KNOWN)
def test_no_flipped_bit_makes_a_frame(name, _, frame):
    frame = h(frame)
    for bit in range(8 * len(frame)):
        damaged = (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame))
        assert decode(name, [damaged]) == []


def test_the_worked_example_of_encryption(monkeypatch):
    monkeypatch.setattr(essp.secrets, "randbits", lambda _: 12345)
    monkeypatch.setattr(essp.secrets, "token_bytes", bytes)
    keys = essp.KeyExchange(0x0123456701234567)
    assert keys.exchange(10166) is None
    assert not keys.set_generator(51420)
    assert keys.set_generator(51419) and keys.set_modulus(50207)
    assert keys.exchange(10166) == 15182
    (poll,) = SspDecoder().feed(h(ENCRYPTED_POLL))
    assert keys.cipher.open(poll.data) == b"\x07"
    keys.cipher.count()
    assert SspFrame(0, False, keys.cipher.seal(b"\xf0")).encode() == h(ENCRYPTED_OK)
    assert keys.cipher.open(poll.data) is None

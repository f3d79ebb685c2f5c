"""Seeded runs of whole, split, repeated and random bytes against a device on the real loop."""

import random
from collections import Counter

import pytest

from notegate.acceptor.terms import Delivery, Outcome
from tests.firmware.hosts.serial.hosts import HOSTS

COMMANDS = {
    "ssp": ["07"] * 12 + ["11", "01", "08", "18", "09", "05", "17", "57", "4C" + "01" * 8],
    "ccnet": ["33", "00"] * 6 + ["35", "35", "36", "38", "30", "FF", "41", "34" + "00" * 6],
    "id003": ["11"] * 9 + ["50", "50", "41", "42", "43", "44", "40", "C3 01", "C5 02 00", "C2 01"],
}
each_host = pytest.mark.parametrize("kind", HOSTS, ids=lambda kind: kind.name)


def in_pieces(data, rng):
    while data:
        size = rng.choice([1, 2, 5, 100])
        yield data[:size]
        data = data[size:]


def feed(kiosk, rng):
    if kiosk.port.status.accepting and kiosk.rig.world.inlet_free:
        kiosk.insert(rng.choice([None, *kiosk.port.denominations]))


@each_host
@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_sent_a_credit_is_shown_only_for_the_note_on_its_way(kiosk, kind, seed):
    rng, host, shown = random.Random(seed), kind(kiosk), set()
    host.start()
    for _ in range(1200):
        frame = host.encode(bytes.fromhex(rng.choice(COMMANDS[kind.name])))
        odd = host.encode(rng.randbytes(rng.randint(1, 9))) if rng.random() < 0.1 else b""
        noise = rng.randbytes(rng.choice([0, 0, 0, 1, 300]))
        for piece in in_pieces(
            noise + frame[: rng.randrange(3)] + frame * rng.randint(1, 2) + odd, rng
        ):
            for reply in host.write(piece):
                if host.means(kind.payload(reply).hex(" ").upper(), "credit"):
                    (note,) = kiosk.journal.notes(limit=1, outcome=Outcome.CREDITED)
                    assert note.delivery is Delivery.SENDING
                    assert kiosk.papers[note.id - 1].place == "cashbox"
                    shown.add(note.id)
        assert host.device.decoder.buffered <= 259 and len(host.device.teller.story.queue) < 70
        kiosk.run(0.1)
        if not kiosk.port.status.enabled:
            host.ask("00")
            host.enable()
        feed(kiosk, rng)
    delivered = {n.id for n in kiosk.journal.all_notes() if n.delivery is Delivery.DELIVERED}
    assert shown and delivered <= shown


@each_host
def test_noise_neither_stacks_a_note_nor_keeps_the_device_enabled(kiosk, kind):
    rng, host = random.Random(0), kind(kiosk)
    host.start()
    paper = host.offer()
    for _ in range(150):
        host.write(rng.randbytes(96))
        kiosk.run(0.1)
    assert paper.place == "customer" and not kiosk.port.status.enabled


@each_host
@pytest.mark.parametrize("seed", range(3))
def test_over_a_line_that_loses_frames_both_ways_each_credit_counts_once(kiosk, kind, seed):
    rng, host = random.Random(seed), kind(kiosk)
    host.start()
    write = host.write

    def lossy(data):
        """A host asks again when it gets no reply. It cannot know that its ACK was lost."""
        if kind.name != "ssp" and kind.payload(data or bytes(9)) in (b"\x00", b"\x50"):
            return write(data) if rng.random() < 0.7 else []
        while data and rng.random() < 0.3:
            write(data)
            kiosk.run(0.1)
        return write(data)

    host.write = lossy
    while len(kiosk.papers) < 10:
        feed(kiosk, rng)
        if host.means(host.poll(), "escrow"):
            rng.choice([host.stack, host.stack, host.give_back])()
    host.poll_for(12)
    delivered = [n.denomination for n in kiosk.journal.all_notes() if n.delivery]
    assert host.credits == delivered != []
    assert Counter(host.credits) == kiosk.journal.totals().cashbox
    assert not kiosk.journal.flagged()

"""Scripted hosts, wired straight to a device on the real loop, in virtual time."""

from typing import ClassVar

from notegate.config.serial import Serial
from notegate.hosts.serial.framing import CCNET, ID003, SspDecoder, SspFrame
from notegate.hosts.serial.link import PROTOCOLS

POLL_S = 0.2


class Host:
    """Commands and replies are hexadecimal text. `words` names the statuses the tests ask about."""

    def __init__(self, kiosk, **settings):
        self.kiosk, self._settings = kiosk, Serial(**settings)
        self.values = sorted(kiosk.port.denominations)
        self.seen = []
        """Each status that differed from the one before."""
        self.credits = []
        self.unasked = []
        self.plug_in()

    def plug_in(self):
        port = self.kiosk.port
        control = port.take_control(self.name, acknowledges=True)
        self.device = PROTOCOLS[self.name](control, port.denominations, self._settings)
        self.stop_news = port.subscribe(self.device.teller.hear)
        self.kiosk.each_turn = lambda: self.unasked.extend(self.write(b""))

    def cut_power(self):
        self.kiosk.restart()
        self.plug_in()

    def write(self, data):
        now = self.kiosk.clock.now()
        replies = self.device.receive(data, now)
        self.device.teller.tend(now)
        return replies

    def ask(self, command):
        replies = self.write(self.encode(bytes.fromhex(command)))
        assert len(replies) <= 1
        return self.decode(replies[0]).hex(" ").upper() if replies else None

    def poll(self):
        self.kiosk.run(POLL_S)
        status = self.ask(self.POLL)
        changed = self.seen[-1:] != [status]
        self.seen += [status] * changed
        self.act_on(status, changed)
        return status

    def poll_for(self, seconds):
        return [self.poll() for _ in range(round(seconds / POLL_S))]

    def means(self, status, word):
        return status.startswith(self.words[word])

    def poll_until(self, word):
        for _ in range(200):
            if self.means(status := self.poll(), word):
                return status
        raise AssertionError(f"never {word}: {self.seen}")

    def count(self, word):
        return sum(self.means(status, word) for status in self.seen)

    def offer(self, slot=1):
        """Insert a note and poll until it is in escrow."""
        self.kiosk.run_until(lambda: self.kiosk.port.status.accepting)
        paper = self.kiosk.insert(self.values[slot])
        self.poll_until("escrow")
        return paper

    def stack_unheard(self):
        """Have the note stacked, and poll until a reply that carries its credit is lost."""
        assert self.stack()
        for _ in range(50):
            self.kiosk.run(POLL_S)
            if self.means(status := self.ask(self.POLL), "credit"):
                return
            self.act_on(status, True)
        raise AssertionError("no credit")

    def record(self):
        """The latest note."""
        self.kiosk.run(0.3)
        return self.kiosk.journal.notes(limit=1)[0]


class SspHost(Host):
    name, POLL, flag = "ssp", "07", False
    words: ClassVar = {
        "escrow": tuple(f"F0 EF 0{channel}" for channel in range(1, 10)),
        "credit": ("F0 EE", "F0 E2"),
        "returned": "F0 EC",
        "rejected": "F0 EC",
        "disabled": "F0 E8",
        "jam": ("F0 E9", "F0 EA"),
        "cheated": "F0 E6",
        "camera": "F0 E8",
        "full": "F0 E7",
        "removed": "F0 E3",
    }

    def encode(self, data):
        self.flag = not self.flag
        return SspFrame(0, self.flag, data).encode()

    @staticmethod
    def payload(frame):
        (reply,) = SspDecoder().feed(frame)
        return reply.data

    def decode(self, frame):
        assert bool(frame[1] & 0x80) == self.flag
        return self.payload(frame)

    def reply_was_lost(self):
        self.flag = not self.flag

    def start(self):
        assert [self.ask(command) for command in ("11", "06 06")] == ["F0", "F0"]
        self.enable()
        self.poll()

    def enable(self, mask=0xFF):
        assert [self.ask(command) for command in (f"02 {mask:02X} 00", "0A")] == ["F0", "F0"]

    def disable(self):
        assert self.ask("09") == "F0"

    def stack(self):
        return self.poll() == "F0 CC"

    def give_back(self):
        return self.ask("08") == "F0"

    def hold(self):
        return self.ask("18") == "F0"

    def act_on(self, status, _):
        if status.startswith("F0 EE"):
            self.credits.append(self.values[int(status[6:8]) - 1])


class FramedHost(Host):
    def encode(self, data):
        return self.framing.encode(data)

    @classmethod
    def payload(cls, frame):
        return cls.framing.data_of(frame)

    decode = payload

    def reply_was_lost(self):
        """These hosts only ask again."""


class CcnetHost(FramedHost):
    name, POLL, framing = "ccnet", "33", CCNET
    words: ClassVar = {
        "escrow": "80",
        "credit": "81",
        "returned": "82",
        "rejected": "1C",
        "disabled": "19",
        "jam": ("43", "44"),
        "cheated": "45",
        "camera": "47 55",
        "full": "41",
        "removed": "42",
    }

    def start(self):
        assert self.ask("30") == "00"
        assert self.poll() == "13"
        self.enable()

    def enable(self, mask=0xFF):
        assert self.ask(f"34 00 00 {mask:02X} FF FF FF") == "00"

    def disable(self):
        self.enable(0)

    def stack(self):
        return self.ask("35") == "00"

    def give_back(self):
        return self.ask("36") == "00"

    def hold(self):
        return self.ask("38") == "00"

    def act_on(self, status, changed):
        assert self.ask("00") is None
        if changed and self.means(status, "credit"):
            self.credits.append(self.values[int(status[3:])])


class Id003Host(FramedHost):
    name, POLL, framing = "id003", "11", ID003
    words: ClassVar = {
        "escrow": "13",
        "credit": "15",
        "returned": ("18", "17 79"),
        "rejected": "17",
        "disabled": "1A",
        "jam": ("45", "46"),
        "cheated": "48",
        "camera": "49",
        "full": "43",
        "removed": "44",
    }

    def start(self, *settings):
        assert self.ask("40") == "50"
        assert self.poll() == "1B"
        assert [self.ask(setting) for setting in settings] == list(settings)
        self.poll_for(1.2)
        self.enable()

    def enable(self, mask=0xFF):
        for setting in (f"C0 {mask ^ 0xFF:02X} 00", "C3 00"):
            assert self.ask(setting) == setting

    def disable(self):
        assert self.ask("C3 01") == "C3 01"

    def stack(self):
        return self.ask("41") == "50"

    def give_back(self):
        return self.ask("43") == "50"

    def hold(self):
        return self.ask("44") == "50"

    def act_on(self, status, changed):
        if self.means(status, "escrow"):
            self._offered = self.values[int(status[3:]) - 61]
        elif self.means(status, "credit"):
            assert self.ask("50") is None
            self.credits += [self._offered] * changed


HOSTS = (SspHost, CcnetHost, Id003Host)

"""An ID-003 kiosk, written from the protocol's description. It shares no code with Notegate.

Usage: id003_host.py PORT polled|interrupt. It returns every third note and holds every fifth
before it decides. It stops with an error on a credit that it did not ask for.
"""

import itertools
import sys
import time

import serial

POWER_UP = (0x40, 0x41, 0x42)
ENQ, ACK = b"\x05", b"\x50"


def checked(body):
    register = 0
    for byte in body:
        register ^= byte
        for _ in range(8):
            register = register >> 1 ^ (0x8408 if register & 1 else 0)
    return body + bytes([register & 0xFF, register >> 8])


class Kiosk:
    def __init__(self, port, interrupt):
        self.line = serial.Serial(port, 9600, parity=serial.PARITY_EVEN, timeout=0.2)
        self.interrupt = interrupt
        self.listening = False
        self.table = {}
        self.offers = itertools.count(1)
        self.pending = None
        """The value in escrow that this host has asked to have stacked."""
        self.status = None

    def send(self, data):
        self.line.write(checked(bytes([0xFC, len(data) + 4]) + data))

    def receive(self):
        head = self.line.read(2)
        if len(head) == 2 and head[0] == 0xFC and head[1] >= 5:
            frame = head + self.line.read(head[1] - 2)
            if len(frame) == head[1] and checked(frame[:-2]) == frame:
                return frame[2:-2]
        self.line.reset_input_buffer()
        return None

    def ask(self, data):
        while True:
            self.line.reset_input_buffer()
            self.send(data)
            if (reply := self.receive()) == ENQ:  # It crossed the command.
                reply = self.receive()
            if reply not in (None, ENQ, b"\x4a"):
                return reply

    def start(self):
        self.listening = False
        reply = self.ask(b"\x8a")
        assert reply[0] == 0x8A, reply
        for at in range(1, len(reply), 4):
            code, _, mantissa, power = reply[at : at + 4]
            self.table[code] = mantissa * 10**power
        assert self.ask(b"\x40") == ACK

    def configure(self):
        mode = b"\xc2\x01" if self.interrupt else b"\xc2\x00"
        for setting in (b"\xc0\x00\x00", b"\xc5\x02\x00", mode):
            self.ask(setting)
        self.listening = self.interrupt

    def decide(self, value):
        offer = next(self.offers)
        if offer % 5 == 0:
            self.ask(b"\x44")
        self.pending = None if offer % 3 == 2 else value
        self.ask(b"\x41" if self.pending else b"\x43")

    def credit(self):
        if self.status != 0x15:
            assert self.pending, "a credit for no note that this host had stacked"
            print("kiosk credit", self.pending, flush=True)
            self.pending = None
        self.send(ACK)

    def wait_for_turn(self):
        """Until the next poll is due; in interrupt mode, until ENQ or a long silence."""
        if not self.listening:
            time.sleep(0.1)
            return
        give_up = time.monotonic() + 3
        while self.receive() != ENQ and time.monotonic() < give_up:
            pass

    def run(self):
        self.start()
        while True:
            self.wait_for_turn()
            status, *data = self.ask(b"\x11")
            if status in POWER_UP:
                self.start()
            elif status == 0x1B and self.status != 0x1B:
                self.configure()
            elif status == 0x1A:
                self.ask(b"\xc3\x00")
            elif status == 0x13:
                self.decide(self.table[data[0]])
            elif status == 0x15:
                self.credit()
            self.status = status


Kiosk(sys.argv[1], sys.argv[2] == "interrupt").run()

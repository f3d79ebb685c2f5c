"""Each protocol's own sequences, byte for byte."""

from decimal import Decimal

import pytest

from notegate.acceptor.terms import Delivery, State
from notegate.hosts.serial.essp import Cipher
from notegate.hosts.serial.framing import CCNET, ID003, SspFrame
from notegate.money import Denomination
from notegate.simulator.mishap import Mishap
from tests.firmware.hosts.serial.hosts import CcnetHost, Id003Host, SspHost
from tests.kiosk import Kiosk


def started(kind, kiosk):
    host = kind(kiosk)
    host.start()
    host.poll_for(1)
    return host


def story(host, act):
    del host.seen[:-1]
    act()
    host.poll_for(5)
    return ", ".join(host.seen)


@pytest.mark.parametrize(
    ("kind", "accepted", "returned", "refused"),
    [
        (
            SspHost,
            "F0, F0 EF 00, F0 EF 02, F0 CC, F0 EE 02 CC, F0 EB, F0",
            "F0, F0 EF 00, F0 EF 02, F0 ED, F0 EC, F0",
            "F0, F0 EF 00, F0 ED, F0 EC, F0",
        ),
        (
            CcnetHost,
            "14, 15, 80 01, 17, 81 01, 14",
            "14, 15, 80 01, 18, 82 01, 14",
            "14, 15, 1C 65, 14",
        ),
        (Id003Host, "11, 12, 13 62, 14, 15, 16, 11", "11, 12, 13 62, 18, 11", "11, 12, 17 76, 11"),
    ],
)
def test_the_three_ways_of_a_note(kiosk, kind, accepted, returned, refused):
    host = started(kind, kiosk)
    assert story(host, lambda: host.offer() and host.stack()) == accepted
    assert story(host, lambda: host.offer() and host.give_back()) == returned
    assert story(host, lambda: kiosk.insert(None)) == refused
    assert story(host, lambda: kiosk.insert(None) and kiosk.run(4)) == refused


def cut_while_stacking(host):
    host.offer()
    assert host.stack()
    host.kiosk.run_until(lambda: host.kiosk.port.status.owed)
    host.cut_power()
    host.kiosk.run(1)


def pack(*values):
    return tuple(Denomination("EUR", value) for value in map(Decimal, values))


def test_ssp_start_up_and_questions(tmp_path):
    with Kiosk(tmp_path, denominations=pack(5, 10)) as kiosk:
        host = SspHost(kiosk, serial_number=258)
        unit = "F0 00 30 31 30 30 45 55 52 00 00 01"
        long = "45 55 52 45 55 52 05 00 00 00 0A 00 00 00"
        for command, reply in [
            ("11", "F0"),
            ("07", "F0 F1 E8"),
            ("07", "F0 E8"),
            ("06 09", "F8"),
            ("06", "F3"),
            ("54 00 00 00 00", "F2"),
            ("05", f"{unit} 02 05 0A 02 02 00 00 64 06 {long}"),
            ("0E", f"F0 02 05 0A {long}"),
            ("06 04", "F0"),
            ("05", f"{unit} 02 05 0A 02 02 00 00 64 04"),
            ("0D", f"{unit} 04"),
            ("0C", "F0 00 00 01 02"),
            ("08", "F5"),
            ("18", "F5"),
            ("17", "F0 00"),
            ("0A", "F0"),
            ("07", "F0 B5"),
            ("02 01 00", "F0"),
            ("0F", "F0 02 02 04"),
            ("07", "F0"),
            ("56", "FA"),
            ("4C 01 00 00 00 00 00 00 00", "F8"),
            ("4A 04 00 00 00 00 00 00 00", "F4"),
            ("7E" + " 00" * 16, "FA"),
            ("01", "F0"),
            ("07", "F0 F1 E8"),
        ]:
            assert (command, host.ask(command)) == (command, reply)
        assert host.write(SspFrame(16, True, b"\x11").encode()) == []


def test_ssp_takes_no_note_for_a_host_that_cannot_have_read_its_value(tmp_path):
    with Kiosk(tmp_path, denominations=pack(20, 50, 5000)) as kiosk:
        host = SspHost(kiosk)
        assert host.ask("06 05") == "F8"
        host.ask("05")
        host.enable()
        assert host.poll_for(1)[-1] == "F0 E8"
        assert host.ask("06 06") == "F0"
        assert host.poll() == "F0"


def test_ssp_neither_a_retransmitted_poll_nor_a_new_hosts_is_consent(kiosk):
    host = started(SspHost, kiosk)
    host.offer()
    host.reply_was_lost()
    assert host.poll() == "F0 EF 02"
    host.ask("11")
    host.reply_was_lost()  # After Sync, the same flag is no retransmission.
    assert host.poll() == "F0 EF 02"
    assert host.give_back() and not host.give_back()
    host.poll_until("returned")
    assert host.ask("17") == "F0 08"
    assert host.ask("58") == "F0 05" + " 00" * 16 + " 01 00 00 00"


class EncryptingHost(SspHost):
    cipher = None

    def agree_key(self):
        def number(code, value):
            return self.ask(code + value.to_bytes(8, "little").hex())

        assert number("4A", 50207) == number("4B", 2**31 - 1) == "F0"
        theirs = int.from_bytes(
            bytes.fromhex(number("4C", pow(50207, 99, 2**31 - 1))[2:]), "little"
        )
        self.cipher = Cipher(0x0123456701234567, pow(theirs, 99, 2**31 - 1))

    def encode(self, data):
        self.frame = super().encode(self.cipher.seal(data) if self.cipher else data)
        return self.frame

    def decode(self, frame):
        if not self.cipher:
            return super().decode(frame)
        self.cipher.count()
        return self.cipher.open(super().decode(frame))


def test_essp_repeats_a_credit_until_event_ack_and_ignores_a_recorded_frame(kiosk):
    host = started(EncryptingHost, kiosk)
    host.agree_key()
    host.POLL = "56"
    host.offer()
    recorded = host.frame
    host.poll_until("credit")
    assert host.write(host.frame) == host.write(host.frame) != []
    assert set(host.poll_for(2)) == {"F0 EE 02 CC"}
    assert host.record().delivery is Delivery.SENDING
    assert [host.ask("57"), host.ask("57"), host.poll()] == ["F0", "F5", "F0 EB"]
    assert host.record().delivery is Delivery.DELIVERED
    if bool(recorded[1] & 0x80) == host.flag:
        host.poll()
    assert host.write(recorded) == []


def test_essp_a_plain_poll_never_gets_a_credit_that_waits_for_event_ack(kiosk):
    host = started(EncryptingHost, kiosk)
    host.agree_key()
    host.POLL = "56"
    host.offer()
    host.poll_until("credit")
    assert [host.ask("07"), host.ask("07")] == ["F0 EB", "F0"]
    assert host.record().delivery is Delivery.UNKNOWN


def test_essp_poll_replies_need_no_stuffing(kiosk):
    host = started(EncryptingHost, kiosk)
    host.agree_key()
    for _ in range(200):
        assert host.ask("07") == "F0"
        assert host.write(host.frame)[0].count(0x7F) == 1


def test_ssp_after_a_power_cut(kiosk):
    host = started(SspHost, kiosk)
    cut_while_stacking(host)
    assert story(host, host.start).endswith("F0 F1, F0, F0 E2 02, F0 EB, F0")
    assert host.record().delivery is Delivery.UNKNOWN
    host.offer()
    host.cut_power()
    assert story(host, host.start) == "F0 EF 02, F0 F1, F0, F0 E1 02, F0"


def test_ccnet_start_up_and_questions(kiosk):
    host = CcnetHost(kiosk, serial_number=7)
    assert host.poll_for(0.6) == ["10"] * 3
    assert [host.ask(c) for c in ("34" + " FF" * 6, "35", "36", "38", "50", "33 00")] == ["30"] * 6
    assert host.ask("30") == "00"
    assert [host.ask("33"), host.ask("33"), host.poll(), host.poll()] == ["13", "13", "13", "19"]
    assert bytes.fromhex(host.ask("37")) == b"NOTEGATE-0100  000000000007\0\0\0\0\0\0\7"
    assert [host.ask("34 00 00 05 FF FF FF"), host.ask("32 00 00 01")] == ["00", "00"]
    assert host.ask("31") == "00 00 05 00 00 01"
    assert host.write(bytes.fromhex("02 03 06 33 DA 80")) == [CCNET.encode(b"\xff")]
    assert host.write(bytes.fromhex("02 03 06 00 C2 83")) == []
    assert host.write(CCNET.encode(b"\0") + CCNET.encode(b"\x33")) == [CCNET.encode(b"\x14")]


def test_ccnet_stacks_a_type_that_is_not_in_the_escrow_mask(kiosk):
    host = started(CcnetHost, kiosk)
    host.ask("34 FF FF FF 00 00 01")
    assert story(host, lambda: kiosk.insert(host.values[1])) == "14, 15, 17, 81 01, 14"


def test_ccnet_keeps_a_credit_that_the_host_called_damaged(kiosk):
    host = started(CcnetHost, kiosk)
    host.offer()
    host.stack_unheard()
    assert [host.ask("FF"), host.ask("00")] == [None, None]
    host.start()
    host.poll_for(2)
    assert (host.credits, host.record().delivery) == ([host.values[1]], Delivery.DELIVERED)


def test_ccnet_after_a_power_cut_the_credit_waits_for_the_bill_table(kiosk):
    host = started(CcnetHost, kiosk)
    cut_while_stacking(host)
    assert story(host, lambda: host.poll() and host.ask("30")).endswith("12, 13, 19")
    assert story(host, lambda: host.ask("41") and host.ask("00")) == "19, 81 01, 19"
    assert host.record().delivery is Delivery.DELIVERED


@pytest.mark.parametrize(
    ("kind", "holding", "refitted"),
    [(CcnetHost, "1A", "42, 13, 19"), (Id003Host, "19", "44, 1B, 11")],
)
def test_holding_repeated_decisions_and_a_cashbox_swapped_between_polls(
    kiosk, kind, holding, refitted
):
    host = started(kind, kiosk)
    host.offer()
    assert host.hold() and host.poll() == holding
    assert host.stack() and host.stack() and not host.give_back()
    host.poll_for(4)
    assert len(host.credits) == 1 and not host.stack()
    kiosk.mishaps.cause(Mishap.CASHBOX_REMOVED)
    kiosk.run(1)
    assert story(host, lambda: (kiosk.mishaps.mend(), kiosk.run(1))).endswith(refitted)


@pytest.mark.parametrize(("kind", "status"), [(CcnetHost, "11"), (Id003Host, "41")])
def test_power_up_with_a_note_in_the_head(kiosk, kind, status):
    host = started(kind, kiosk)
    host.offer()
    host.cut_power()
    assert set(host.poll_for(5)) == {status}


def test_id003_start_up_and_questions(kiosk):
    host = Id003Host(kiosk, id003_country=0x33)
    assert host.ask("8A").startswith("8A 61 33") and host.ask("88").startswith("88 4E")
    assert [host.ask("C3 00"), host.poll(), host.poll()] == ["4B", "40", "40"]
    assert story(host, lambda: host.ask("40")) == "40, 1B, 1A"
    assert [host.ask(c) for c in ("C4 03", "84", "83")] == ["C4 03", "84 03", "83 01"]
    assert [host.ask(c) for c in ("41", "43", "44", "C0 00", "C3 02", "99")] == ["4B"] * 6
    assert host.write(bytes.fromhex("FC 05 11 27 57")) == [ID003.encode(b"\x4a")]
    assert host.write(bytes.fromhex("FC 05 50 AA 04")) == []
    assert host.unasked == []


def test_id003_in_interrupt_mode_a_host_that_never_polls_unasked_stays_enabled(kiosk):
    host = Id003Host(kiosk)
    host.start("C2 01")

    def answer_enquiries(seconds):
        for _ in range(round(seconds / 0.05)):
            kiosk.run(0.05)
            if host.unasked:
                assert set(host.unasked) == {ID003.encode(b"\x05")}
                if host.means(host.poll(), "escrow"):
                    host.stack()
                host.unasked.clear()

    answer_enquiries(3)
    kiosk.insert(host.values[0])
    answer_enquiries(8)
    assert host.credits == [host.values[0]] and kiosk.port.status.state is State.IDLE


@pytest.mark.parametrize(
    ("settings", "shown", "delivery"),
    [(["C5 02 00"], 1, Delivery.DELIVERED), ([], 0, Delivery.UNKNOWN)],
)
def test_id003_after_a_power_cut_only_a_host_that_asks_gets_the_credit(
    kiosk, settings, shown, delivery
):
    host = started(Id003Host, kiosk)
    cut_while_stacking(host)
    assert host.poll() == "42"
    host.start(*settings)
    assert host.poll_for(2)[-1] == "11"
    assert (host.seen.count("15"), host.seen.count("16")) == (shown, shown)
    assert host.record().delivery is delivery

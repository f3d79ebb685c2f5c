"""The real server over a real port and journal, with the test in the place of the loop."""

from contextlib import contextmanager
from decimal import Decimal

from notegate.acceptor.commands import Collect, Reply, Resolve
from notegate.acceptor.journal import Evidence, Journal, driving
from notegate.acceptor.note import Note
from notegate.acceptor.port import Port
from notegate.acceptor.terms import Outcome
from notegate.config.web import Web
from notegate.hosts.web import serve_web
from notegate.money import Denomination, Size
from notegate.rig import SystemClock
from tests.firmware.hosts.web.client import client

VALUES = tuple(Denomination("XTS", Decimal(value)) for value in ("0.5", "5", "1E+3"))
HALF, FIVE, THOUSAND = VALUES


class Desk:
    def __init__(self, state):
        self.state = state
        self.journal = Journal(state, SystemClock(), picture_cap=1 << 20)
        self.port = Port(state, VALUES, self._answer)
        self.commands = []
        self.reply = Reply.OK

    def _answer(self):
        for command, reply in self.port.take_commands():
            self.commands.append(command)
            answer = self.reply
            if isinstance(command, Resolve):
                answer = self.journal.resolve(command)
            elif isinstance(command, Collect):
                self.journal.collect(command.period)
            reply.set_result(answer)

    def note(self, value=FIVE, outcome=Outcome.CREDITED, reason=None, file=None, jpeg=None):
        """Record a whole note, and tell the hosts."""
        note = Note(self.journal.last_note_id() + 1)
        self.journal.admit(note, file)
        note.denomination, note.reason = value, reason
        self.journal.judged(note, Evidence(Size(140, 70), 42.0, (3, 9) if reason else (), jpeg))
        self.journal.finish(note, outcome)
        self.port.publish(self.journal.events(self.journal.last_seq() - 1)[0])
        return note.id


@contextmanager
def open_desk(state, controller=None, **settings):
    with driving(state):
        desk = Desk(state)
        if controller:
            desk.port.take_control(controller)
        web = Web(port=0, **settings)
        with (
            desk.journal,
            serve_web(desk.port, web, controls=controller is None) as desk.site,
            client(desk.site.url, desk.site.tokens.kiosk) as desk.kiosk,
            client(desk.site.url, desk.site.tokens.operator) as desk.operator,
        ):
            yield desk

"""Making things go wrong in a simulated rig, and mending them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from notegate.money import Size
from notegate.rig import Input
from notegate.simulator.disk import Disk
from notegate.simulator.fakes import blank_paper
from notegate.simulator.mishap import Mishap
from notegate.simulator.paper import HANGING_MM, Paper, Place
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.sheet import Sheet
from notegate.simulator.world import Troubles, World

_YEAR_S = 365 * 86400
_SLIPPING = 0.8
_STUCK = {
    Mishap.INLET_BLOCKED: (Input.INLET, True),
    Mishap.INLET_BLIND: (Input.INLET, False),
    Mishap.STAGE_BLOCKED: (Input.STAGE, True),
    Mishap.STAGE_BLIND: (Input.STAGE, False),
    Mishap.EXIT_BLOCKED: (Input.EXIT, True),
    Mishap.EXIT_BLIND: (Input.EXIT, False),
    Mishap.CASHBOX_REMOVED: (Input.CASHBOX, False),
}


@cache
def _scrap() -> Sheet:
    return blank_paper(Size(140.0, 66.0))


class Mishaps:
    """Any thread may use this."""

    def __init__(self, rig: SimulatedRig) -> None:
        self.disk = Disk()
        self.in_force: tuple[Mishap, ...] = ()
        self._rig, self._sound = rig, rig.flaws

    def cause(self, mishap: Mishap) -> None:
        with self._rig.hands_on() as world:
            self.in_force = tuple(dict.fromkeys((*self.in_force, mishap)))
            if mishap in _STUCK:
                world.troubles.stuck.update([_STUCK[mishap]])
            elif not self._break_part(mishap, world):
                world.on_insert.append(partial(self._waylay, mishap, world))
            if mishap in (Mishap.JAM_RETURN, Mishap.NOT_COLLECTED) and world.inlet_free:
                self._rig.insert(_scrap(), "blank paper")

    def mend(self) -> None:
        """Put every part right, and free any jam. The paper stays where it is."""
        rig = self._rig
        with rig.hands_on() as world:
            world.troubles, rig.flaws, self.disk.trouble = Troubles(), self._sound, None
            world.on_insert.clear()
            for paper in world.papers:
                paper.traps.clear()
            for camera in rig.cameras:
                camera.trouble = None
            self.in_force = ()

    def clear_path(self) -> None:
        """Open the machine, and take out whatever is in it."""
        with self._rig.hands_on() as world:
            for paper in list(world.papers):
                world.take(paper, Place.CUSTOMER if paper.hanging else Place.OPERATOR)

    def _break_part(self, mishap: Mishap, world: World) -> bool:
        """Cause a mishap that needs no note. False for any other."""
        rig, troubles, camera = self._rig, world.troubles, self._rig.cameras[0]
        match mishap:
            case Mishap.JAM_RETURN:
                troubles.reverse_jam = True
            case Mishap.NOT_COLLECTED:
                troubles.forgetful = True
            case Mishap.WHEEL_SLIP:
                troubles.grip = _SLIPPING
            case Mishap.BOUNCING_BEAMS:
                troubles.bouncing = True
            case Mishap.CASHBOX_FULL:
                troubles.cashbox_full = True
            case Mishap.WHITE_LAMP_DEAD:
                rig.flaws = replace(rig.flaws, white_lamp=0.0)
            case Mishap.UV_LAMP_DEAD:
                rig.flaws = replace(rig.flaws, uv_lamp=0.0)
            case Mishap.LIGHT_LEAK:
                rig.flaws = replace(rig.flaws, leak=0.25)
            case Mishap.DIRTY_GLASS:
                rig.flaws = replace(rig.flaws, dirt=0.5)
            case Mishap.CAMERA_HUNG:
                camera.trouble = "hung"
            case Mishap.CAMERA_STALE:
                camera.trouble = "stale"
            case Mishap.CAMERA_UNPLUGGED:
                camera.trouble = "unplugged"
            case Mishap.DISK_FULL:
                self.disk.trouble = "full"
            case Mishap.DISK_FAILING:
                self.disk.trouble = "failing"
            case Mishap.CLOCK_JUMP:
                rig.clock.wall_offset -= _YEAR_S
            case _:
                return False
        return True

    def _waylay(self, mishap: Mishap, world: World, paper: Paper) -> None:
        """Set the trap that springs when this paper's leading edge gets to a place."""
        machine = world.machine

        def trouble(**changes: object) -> Callable[[], None]:
            return lambda: vars(world.troubles).update(changes)

        def follow() -> None:
            name = f"a second note, behind {paper.name}"
            world.insert(replace(paper, lead_mm=HANGING_MM, name=name, traps=[]))

        jam, pull = trouble(forward_jam=True, reverse_jam=True), partial(world.pull, paper)
        in_exit = machine.exit_mm + 40
        traps: dict[Mishap, tuple[float, Callable[[], None]]] = {
            Mishap.SNAG: (80.0, trouble(forward_jam=True)),
            Mishap.JAM_INLET: (40.0, jam),
            Mishap.JAM_STAGE: (machine.stage_mm + 30, jam),
            Mishap.JAM_GATE: (machine.gate_mm + 2, jam),
            Mishap.JAM_EXIT: (in_exit, jam),
            Mishap.WEAK_MOTOR: (machine.gate_mm - 2, trouble(weak_start=True)),
            Mishap.PULL_FEEDING: (machine.stage_mm + 20, pull),
            Mishap.PULL_BEFORE_CREDIT: (in_exit, pull),
            Mishap.PULL_AFTER_CREDIT: (
                machine.exit_mm + paper.length_mm,
                partial(world.after, 0.3, pull),
            ),
            Mishap.SECOND_NOTE: (paper.length_mm + 20, follow),
            Mishap.SECOND_NOTE_LATE: (machine.exit_mm + 10, follow),
            Mishap.WHEEL_SLIP_STACKING: (machine.gate_mm, trouble(grip=_SLIPPING)),
        }
        paper.traps.append(traps[mishap])

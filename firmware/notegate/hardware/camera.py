"""The rig's camera: always streaming, and never able to block the control loop.

Opening and stopping a camera with a loose cable can hang, so a thread of its own does both.
Frames are taken in picamera2's per-frame callback rather than by capture jobs, which hold a
buffer for ever if they are abandoned at the wrong moment.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from notegate.config.hardware import Cameras
from notegate.hardware.stream import close_stream, exposure_start, open_stream, read_back
from notegate.rig import CameraError, CameraSettings, Frame

log = logging.getLogger(__name__)

START_SECONDS = 10.0  # To open the camera and see a frame with its settings.
CLOSE_SECONDS = 3.0
SETTLING_FRAMES = 30  # The lens takes several frames to arrive.
HOPELESS_SECONDS = 60.0

# picamera2 opens and closes through one camera manager and one environment variable, unguarded.
_ONE_AT_A_TIME = threading.Lock()


class PiCamera:
    """`rig.Camera` on picamera2."""

    def __init__(
        self, config: Cameras, number: int, settings: CameraSettings, wake: Callable[[], None]
    ) -> None:
        self._config, self._number, self._wake = config, number, wake
        self._changed = threading.Condition()
        self._settings = self._pinned = settings
        self._used: CameraSettings | None = None  # None until this run has shown its settings.
        self._unsettled = 0
        self._after: float | None = None
        self._frame: Frame | None = None
        self._error: CameraError | None = None
        self._restart = True
        self._closing = False
        self._begun = time.monotonic()
        self._down_since: float | None = self._begun
        self._thread = threading.Thread(target=self._serve, name=f"camera {number}", daemon=True)
        self._thread.start()

    def request(self, after: float) -> None:
        with self._changed:
            self._after, self._frame = after, None

    def poll(self) -> Frame | None:
        with self._changed:
            if self._error:
                raise self._error.with_traceback(None)
            frame, self._frame = self._frame, None
            return frame

    def reopen(self) -> None:
        with self._changed:
            self._after = self._frame = None
            # A start takes longer than the loop waits for a frame, so let one under way finish.
            if self._used or self._error or time.monotonic() - self._begun > START_SECONDS:
                self._begin_again()

    def apply(self, settings: CameraSettings) -> CameraSettings:
        # A restart is slower than new controls, but then no frame has the old settings.
        with self._changed:
            if settings != self._settings or self._error:
                self._settings = settings
                self._begin_again()
            self._changed.wait_for(lambda: self._used or self._error, START_SECONDS)
            if self._used:
                return self._used
            raise self._error or self._named("no frames: check its cable and the power supply")

    @property
    def hopeless(self) -> bool:
        """Whether reopening has long failed. A new process may succeed where this one cannot."""
        since = self._down_since
        return since is not None and time.monotonic() - since > HOPELESS_SECONDS

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._begin_again()
        self._thread.join(CLOSE_SECONDS)

    def _begin_again(self) -> None:
        self._frame = self._error = self._used = None
        self._begun = time.monotonic()
        self._down_since = self._down_since or self._begun
        self._restart = True
        self._changed.notify_all()

    def _serve(self) -> None:
        camera = None
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._restart)
            try:
                if camera is not None:
                    with _ONE_AT_A_TIME:
                        close_stream(camera)
            except Exception as error:
                log.warning("camera %d did not close: %s", self._number, error)
            with self._changed:
                if self._closing:
                    return
                camera, settings = None, self._settings
                self._restart, self._unsettled = False, 0
            try:
                with _ONE_AT_A_TIME:
                    opened = open_stream(self._config, self._number, settings, self._see)
                    camera, self._pinned = opened
                    camera.start()
            except Exception as error:
                self._fail(error)

    def _see(self, request: Any) -> None:
        """Runs in picamera2's thread for every frame. An exception would end that thread."""
        with self._changed:
            if self._restart or self._error or (self._used and self._after is None):
                return
            try:
                self._take(request)
            except Exception as error:
                self._fail(error)

    def _take(self, request: Any) -> None:
        metadata = request.get_metadata()
        try:
            self._used = read_back(metadata, self._pinned)
        except CameraError:
            self._unsettled += 1
            if self._used or self._unsettled > SETTLING_FRAMES:
                raise
            return
        self._down_since = None
        self._changed.notify_all()
        exposed_at = exposure_start(metadata)
        if self._after is not None and exposed_at >= self._after:
            self._after, self._frame = None, Frame(request.make_array("main"), exposed_at)
            self._wake()

    def _fail(self, error: Exception) -> None:
        cause = f"{error} {error.__cause__}" if error.__cause__ else error
        with self._changed:
            if not self._restart:  # Else it befell a run that is already given up.
                self._error, self._used = self._named(cause), None
                self._changed.notify_all()
        self._wake()

    def _named(self, cause: object) -> CameraError:
        return CameraError(f"camera {self._number}: {cause}")

"""A kiosk on the PyPI package eSSP6, which wraps Innovative Technology's own C library.

Usage: essp6_host.py PORT. It returns every third note, and exits when the driver gives up.
"""

import ctypes
import itertools
import sys
import threading

from eSSP import eSSP

READ, CREDIT, RESTARTED = 0xEF, 0xEE, 0xF1


class Handle(ctypes.c_void_p):
    """Without this, the driver cuts its pointer to 32 bits."""


class Kiosk(eSSP):
    offers = itertools.count(1)
    rekeyed = False

    def print_debug(self, text):
        if text == "Encryption Setup" and threading.current_thread() != threading.main_thread():
            self.rekeyed = True

    def do_actions(self):
        """The driver's thread calls this between two polls."""
        events, self.events = self.events, []
        if self.rekeyed:
            # That poll had no reply, and the driver has parsed the one before it again.
            self.rekeyed = False
            return
        for channel, _, event in events:
            if event == CREDIT and channel:
                print("kiosk credit", self.values[channel - 1], flush=True)
            elif event == READ and channel and next(self.offers) % 3 == 2:
                self.reject()
            elif event == RESTARTED:
                self.enable_validator()

    def system_loop(self):
        setup = sys.modules[eSSP.__module__].Ssp6SetupRequestData()
        try:
            self.essp.ssp6_setup_request(self.sspC, ctypes.byref(setup))
            self.values = [channel.value for channel in setup.ChannelData]
            super().system_loop()
        finally:
            ended.set()


ended = threading.Event()
eSSP.essp.ssp_init.restype = Handle
Kiosk(com_port=sys.argv[1], ssp_address="0")
ended.wait()

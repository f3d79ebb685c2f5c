"""Makes the real picamera2 run on libcamera's virtual camera. Import this first.

Real here: the camera manager, configuration, buffers, threads, timestamps, stopping and closing.
Made up, since the virtual camera has no sensor: the sensor's mode and the controls, which are
taken and echoed in each frame's metadata.
"""

import contextlib
import mmap
import os
import sys
from unittest import mock

for unused in ("kms", "pidng", "pidng.camdefs", "pidng.core"):  # Previews and raw files.
    sys.modules[unused] = mock.MagicMock()

import libcamera  # noqa: E402
import picamera2  # noqa: E402
from picamera2.allocators import Allocator  # noqa: E402

Real = picamera2.Picamera2
real_metadata = picamera2.CompletedRequest.get_metadata


class Mapping:
    def __init__(self, allocator, buffer, write):
        self.descriptor = buffer.planes[0].fd

    def __enter__(self):
        return mmap.mmap(self.descriptor, 0)

    def __exit__(self, *error):
        pass


class SharedMemory(Allocator):
    """Frame buffers without a dma-heap."""

    def __init__(self):
        self.sync, self.pools, self.files = Mapping, {}, contextlib.ExitStack()

    def allocate(self, config, use_case):
        for stream in config:
            sizes = [stream.frame_size] * stream.buffer_count
            self.pools[stream.stream] = [self.make(size) for size in sizes]

    def make(self, size):
        plane = libcamera.FrameBuffer.Plane()
        plane.fd = descriptor = os.memfd_create("frame")
        self.files.callback(os.close, descriptor)
        os.ftruncate(descriptor, size)
        plane.offset, plane.length = 0, size
        return libcamera.FrameBuffer([plane])

    def buffers(self, stream):
        return self.pools[stream]

    def __del__(self):
        self.files.close()


class VirtualCamera(Real):
    def _get_raw_modes(self):
        return [{"format": "XBGR8888", "size": (1152, 648)}]

    def create_video_configuration(self, *streams, sensor=None, **rest):
        self.mode = sensor
        return super().create_video_configuration(*streams, **rest)

    def camera_configuration(self):
        return super().camera_configuration() | {"sensor": self.mode}

    def set_controls(self, controls):
        for name in controls:  # Each must at least be a control that libcamera knows.
            assert hasattr(libcamera.controls, name) or hasattr(libcamera.controls.draft, name)
        self.echoed = controls
        super().set_controls({"FrameDurationLimits": controls["FrameDurationLimits"]})


picamera2.picamera2.DmaAllocator = SharedMemory
picamera2.Picamera2 = VirtualCamera
picamera2.CompletedRequest.get_metadata = lambda self: self.picam2.echoed | real_metadata(self)

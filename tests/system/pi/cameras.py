"""Two virtual cameras for a Trixie root: camera 0 sees red, and camera 1 blue."""

import shutil

from PIL import Image

from tests.system.pi.roots import debian

TUNING = "usr/share/libcamera/ipa/rpi/vc4/imx708.json"
CAMERA = """\
"Virtual{number}":
  supported_formats:
  - width: 1152
    height: 648
    frame_rates: [10, 60]
  frames:
    path: "/opt/frames/{number}.jpg"
  model: "imx708"
"""


def add_cameras(root):
    cameras = "".join(CAMERA.format(number=number) for number in range(2))
    root.write("/usr/share/libcamera/pipeline/virtual/virtual.yaml", f"%YAML 1.1\n---\n{cameras}")
    (root / "/opt/frames").mkdir(exist_ok=True)
    # picamera2 numbers cameras by their names, backwards.
    for number, colour in enumerate([(30, 30, 200), (200, 30, 30)]):
        Image.new("RGB", (1152, 648), colour).save(root / f"/opt/frames/{number}.jpg")
    # The sensor's real tuning file, which Debian ships only for ARM.
    stock = debian("trixie", ["libcamera-ipa"], arm=True) / TUNING
    (root / TUNING).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(stock, root / TUNING)

"""A model that is slow enough to interrupt, and that crashes on request."""

import ctypes
import os
import time
import zlib
from pathlib import Path


class Model:
    revision = "1"

    def predict(self, texts):
        time.sleep(0.02)
        if "text 2000" in texts and Path("crash").exists():
            how = Path("crash").read_text()
            Path("crash").unlink()
            ctypes.string_at(0) if how == "segfault" else os.kill(os.getpid(), 9)
        numbers = [zlib.crc32(text.encode()) for text in texts]
        return [[(["en", "de", "fr"][number % 3], number / 2**32)] for number in numbers]

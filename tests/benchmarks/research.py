"""The research data, and the peers' process, for the benchmarks that need them."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

PEER_PACKAGES = ["opencv-contrib-python-headless<5", "dlib-bin", "face_recognition_models"]
PEER_ENVIRONMENT = Path(os.environ.get("FACESITE_TEST_PEERS", ".venv-peers"))


def get_research_directory():
    return Path(os.environ.get("FACESITE_TEST_SHARED") or sys.exit("Set FACESITE_TEST_SHARED to the research data."))


class PeerProcess:
    """Calls the methods of `peers.Peers` in its own environment, which is made on first use."""

    def __enter__(self):
        python = PEER_ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
        if not PEER_ENVIRONMENT.exists():
            subprocess.run([sys.executable, "-m", "venv", PEER_ENVIRONMENT], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)
        command = [
            python,
            Path(__file__).with_name("peers.py"),
            get_research_directory() / "models/face_detection_yunet_2023mar.onnx",
        ]
        one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=one_thread)
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def call(self, method, *arguments):
        pickle.dump((method, arguments), self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

"""The recognisers that we measure against. They need OpenCV's contrib build and dlib, which clash
with our own OpenCV, so this file runs in an environment of its own and imports nothing of ours.

It answers pickled requests on standard input, so that one benchmark can take turns with it.
"""

import pickle
import sys
import time
from importlib import metadata

import cv2
import dlib
import numpy as np

SIZE = (92, 112)
EYES = np.array([[28.0, 44.0], [64.0, 44.0]])


def shipped(package, name):
    return str(next(file.locate() for file in metadata.files(package) if file.name == name))


class YuNet:
    def __init__(self, path):
        self.detector = cv2.FaceDetectorYN.create(path, "", (320, 240), 0.7)

    def faces(self, picture):
        """Grey faces, aligned by their eyes. Detection runs at 320 pixels wide at most."""
        shrink = min(320 / picture.shape[1], 1)
        small = cv2.resize(picture, None, fx=shrink, fy=shrink)
        if tuple(self.detector.getInputSize()) != small.shape[1::-1]:
            self.detector.setInputSize(small.shape[1::-1])
        rows = self.detector.detect(small)[1]
        for row in [] if rows is None else sorted(rows, key=lambda row: -row[2]):
            left, right = row[4:8].astype(float).view(complex) / shrink
            first, second = EYES.view(complex).ravel()
            step = (second - first) / (right - left)
            shift = first - step * left
            matrix = np.array([[step.real, -step.imag, shift.real], [step.imag, step.real, shift.imag]])
            aligned = cv2.warpAffine(picture, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
            yield cv2.equalizeHist(cv2.cvtColor(aligned, cv2.COLOR_BGR2GRAY))


class Haar:
    def __init__(self):
        self.cascade = cv2.CascadeClassifier(
            shipped("opencv-contrib-python-headless", "haarcascade_frontalface_alt2.xml")
        )

    def faces(self, picture):
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        for x, y, width, height in self.cascade.detectMultiScale(grey, 1.1, 3, minSize=(50, 50)):
            yield cv2.resize(grey[y : y + height, x : x + width], SIZE)


class Dlib:
    def __init__(self):
        models = "face_recognition_models"
        self.detector = dlib.get_frontal_face_detector()
        self.landmarks = dlib.shape_predictor(shipped(models, "shape_predictor_5_face_landmarks.dat"))
        self.network = dlib.face_recognition_model_v1(shipped(models, "dlib_face_recognition_resnet_model_v1.dat"))

    def faces(self, picture):
        rgb = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        boxes = self.detector(rgb, int(picture.shape[1] < 300))  # it needs faces 80 pixels wide
        for box in sorted(boxes, key=lambda box: -box.area()):
            yield np.array(self.network.compute_face_descriptor(rgb, self.landmarks(rgb, box)))


class NearestEmbedding:
    """dlib's embeddings behind the interface of OpenCV's recognisers."""

    def train(self, faces, labels):
        self.faces, self.labels = np.array(faces), labels

    def predict(self, face):
        distances = np.linalg.norm(self.faces - face, axis=1)
        return int(self.labels[distances.argmin()]), float(distances.min())


class Peers:
    def __init__(self, yunet):
        self.finders = {"YuNet": YuNet(yunet), "Haar": Haar(), "dlib": Dlib()}
        self.recognisers = {
            "Eigenfaces": lambda: cv2.face.EigenFaceRecognizer_create(80),
            "Fisherfaces": cv2.face.FisherFaceRecognizer_create,
            "LBPH": cv2.face.LBPHFaceRecognizer_create,
            "dlib": NearestEmbedding,
        }
        self.found = {}

    def biggest_face(self, finder, encoded):
        if (finder, encoded) not in self.found:
            self.found[finder, encoded] = next(self.finders[finder].faces(decode(encoded)), None)
        return self.found[finder, encoded]

    def train(self, finder, recogniser, people):
        """`people` maps a number to that person's encoded photos."""
        pairs = [(self.biggest_face(finder, photo), person) for person, photos in people.items() for photo in photos]
        faces, labels = zip(*(pair for pair in pairs if pair[0] is not None), strict=True)
        self.finder, self.model = finder, self.recognisers[recogniser]()
        self.model.train(list(faces), np.array(labels))

    def identify(self, photos):
        """(person, distance) for each photo's biggest face."""
        faces = (self.biggest_face(self.finder, photo) for photo in photos)
        return [(None, np.inf) if face is None else self.model.predict(face) for face in faces]

    def seconds_per_frame(self, frames):
        start = time.process_time()
        for frame in frames:
            for face in self.finders[self.finder].faces(decode(frame)):
                self.model.predict(face)
        return (time.process_time() - start) / len(frames)


def decode(encoded):
    return cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    peers = Peers(sys.argv[1])
    while sys.stdin.buffer.peek(1):
        method, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(peers, method)(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()

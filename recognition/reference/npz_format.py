"""The keys of `reference.npz`."""

from recognition.vision.descriptors.calibration import ScoreCalibration
from recognition.vision.descriptors.gradients.cell_statistics import CellStatistics
from recognition.vision.descriptors.gradients.descriptor import GradientDescriptor
from recognition.vision.descriptors.gradients.frontalisation import Frontaliser
from recognition.vision.descriptors.pixels import PixelDescriptor
from recognition.vision.detection.cascade import CascadeDetector
from recognition.vision.detection.face_classifier import FaceClassifier, SubspaceDistanceModel
from recognition.vision.detection.landmarks import LandmarkRegressor
from recognition.vision.detection.occlusion import OcclusionClassifier
from recognition.vision.detection.window_filters import WindowFilters
from recognition.vision.model import PretrainedModel
from recognition.vision.numeric.eigenspace import Eigenspace
from recognition.vision.numeric.perceptron import LinearLayer, MultilayerPerceptron
from recognition.vision.numeric.quantisation import QuantisedMatrix
from recognition.vision.serialisation import NpzFormat

DESCRIPTOR_KEYS = {"fingerprint": "fingerprint", "calibration": "calibration", "mean": "mean", "axes": "axes"}

MODEL_FORMAT = NpzFormat(
    PretrainedModel,
    version=1,
    keys={
        PretrainedModel: {
            "locator": "locator",
            "gradients": "gradients",
            "pixels": "pixels",
            "eigenfaces": "eigenfaces",
        },
        CascadeDetector: {
            "window_filters": "templates",
            "ranker": "ranker",
            "landmark_regressor": "cascade",
            "face_classifier": "face_test",
            "occlusion_classifier": "eigenfeatures",
        },
        WindowFilters: {"weights": "weights", "biases": "biases"},
        LandmarkRegressor: {
            "first_stage": "first",
            "second_stage": "second",
            "fine_stage": "fine",
            "jacobian": "drift",
        },
        FaceClassifier: {"axes": "axes", "distance_model": "distances", "mlp": "judge"},
        SubspaceDistanceModel: {
            "axis_weights": "axis_weights",
            "length_weight": "length_weight",
            "linear": "linear",
            "bias": "bias",
        },
        OcclusionClassifier: {"left_eye": "left_eye", "right_eye": "right_eye", "mouth": "mouth"},
        PixelDescriptor: DESCRIPTOR_KEYS,
        GradientDescriptor: {
            **DESCRIPTOR_KEYS,
            "frontaliser": "straightener",
            "cell_statistics": "typical",
            "imputation_pca": "outlines",
        },
        Frontaliser: {"mean_pose_features": "usual_clues", "shifts": "shifts"},
        CellStatistics: {"mean": "mean", "anomaly_mean": "usual_strangeness", "anomaly_std": "strangeness_spread"},
        ScoreCalibration: {
            "impostor_mean": "centre",
            "impostor_std": "spread",
            "base_mean_shift": "first_relief",
            "mean_shift_per_doubling": "relief_per_doubling",
        },
        Eigenspace: {"mean": "mean", "components": "components", "variances": "variances"},
        MultilayerPerceptron: {
            "first_weights": "first_weights",
            "first_biases": "first_biases",
            "hidden_layer": "second",
            "output_layer": "last",
        },
        LinearLayer: {"weights": "weights", "biases": "biases"},
        QuantisedMatrix: {"rows": "rows", "scales": "steps"},
    },
)

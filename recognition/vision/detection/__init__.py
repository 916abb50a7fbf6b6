"""The FaceDetector interface, and the shipped cascade that implements it."""

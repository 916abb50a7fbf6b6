"""A constant-velocity Kalman filter for a point in the picture."""

from dataclasses import dataclass

# In eye distances: how far a located face is from the truth, and how sharply a head changes speed.
MEASUREMENT_VARIANCE = 0.04**2
ACCELERATION_VARIANCE = 4.0**2  # per second cubed
STARTING_SPEED_VARIANCE = 2.0**2


@dataclass
class KalmanFilter:
    """Position and velocity are x + iy. Both axes have the same noise, so they share a covariance."""

    position: complex
    velocity: complex = 0j
    position_variance: float = MEASUREMENT_VARIANCE
    covariance: float = 0.0
    velocity_variance: float = STARTING_SPEED_VARIANCE

    def predict(self, seconds: float) -> complex:
        noise = ACCELERATION_VARIANCE * seconds
        self.position += self.velocity * seconds
        self.position_variance += seconds * (2 * self.covariance + seconds * (self.velocity_variance + noise / 3))
        self.covariance += seconds * (self.velocity_variance + noise / 2)
        self.velocity_variance += noise
        return self.position

    def correct(self, measured: complex) -> None:
        spread = self.position_variance + MEASUREMENT_VARIANCE
        position_gain, velocity_gain = self.position_variance / spread, self.covariance / spread
        surprise = measured - self.position
        self.position += position_gain * surprise
        self.velocity += velocity_gain * surprise
        self.velocity_variance -= velocity_gain * self.covariance
        self.covariance *= 1 - position_gain
        self.position_variance *= 1 - position_gain

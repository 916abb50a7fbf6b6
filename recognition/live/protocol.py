"""What a camera socket's messages look like. docs/socket.md is the reference."""

import base64
from typing import Any

import cv2
import numpy as np
import orjson

MAX_MESSAGE_BYTES = 2 * 2**20
MAX_OPTION_LENGTH = 100

# Close codes, after the HTTP statuses of the same meaning.
CLOSE_FORBIDDEN = 4403
CLOSE_TOO_MANY_CONNECTIONS = 4429

NOT_A_FRAME = "Send each frame as a binary message that holds one JPEG."

Reply = dict[str, Any]


def encode_reply(sequence_number: int, reply: Reply) -> str:
    return orjson.dumps({"frame": sequence_number, **reply}, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def encode_image(pixels: np.ndarray, suffix: str) -> str:
    """A grey or RGB picture as base64, in the format that the file suffix names."""
    ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return base64.b64encode(cv2.imencode(suffix, ordered)[1].tobytes()).decode()


def encode_stage_images(**images: np.ndarray | None) -> Reply:
    return {name: None if pixels is None else encode_image(pixels, ".png") for name, pixels in images.items()}


def decode_option(text: str) -> tuple[str, Any] | None:
    """The name and value in a text message that is a JSON object with one key."""
    try:
        option = orjson.loads(text) if len(text) <= MAX_OPTION_LENGTH else None
    except orjson.JSONDecodeError:
        return None
    return option.popitem() if isinstance(option, dict) and len(option) == 1 else None

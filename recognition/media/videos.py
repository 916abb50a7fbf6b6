"""Read the frames of a video file as a player shows them."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import av.logging
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from recognition.media.errors import DamagedVideoError, InvalidMediaError
from recognition.vision.frames import Frame

MAX_FRAME_PIXELS = 7680 * 4320
DEFAULT_FRAME_RATE = Fraction(25)
# FFmpeg chooses a demuxer by content, and some that are not listed here read playlists that name other files or URLs.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,asf,gif,flv,ogg,h264,hevc,mpegvideo"
TRANSPORT_STREAM_PACKET_SIZES = (188, 192, 204)
# H.273 matrix codes that swscale refuses, such as YCgCo. Read as BT.709, they keep the luma that the search uses.
UNSUPPORTED_COLOUR_MATRICES, BT709_COLOUR_MATRIX = (8, *range(10, 18)), 1
AVI_UNKNOWN_FRAME_COUNT = 2**30  # what FFmpeg declares when it writes to a pipe
AVI_TOLERANCE_SECONDS = 0.5  # trailing frames that repeat their predecessor have no packet

# Demuxers skip damage and report it only in FFmpeg's log, which is therefore captured, and never printed.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
logging.getLogger("libav").setLevel(logging.CRITICAL + 1)


class Video:
    """An open video, to be read once. Raises InvalidMediaError, or OSError if the file cannot be opened."""

    def __init__(self, path: Path) -> None:
        path.open("rb").close()  # raises the OSError that names the cause
        with ExitStack() as resources, av.logging.Capture() as log_records:
            try:
                # FFmpeg would take a relative name such as "http:clip.mp4" for a URL.
                container = av.open(path.absolute(), "r", container_options={"format_whitelist": DEMUXERS})
            except av.FFmpegError as error:
                raise InvalidMediaError("The video is damaged, or in a format that cannot be read.") from error
            self._container = resources.enter_context(container)
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or not stream.cctx:
                raise InvalidMediaError("The file has no video stream that can be read.")
            _check_frame_size(stream.cctx.width, stream.cctx.height)
            self._resources = resources.pop_all()
        self._stream = stream
        self._demuxer = container.format.name.split(",")[0]
        # Opening a short file reads all of it. Other demuxers also log harmless faults of metadata at this stage.
        self._is_damaged = self._demuxer == "matroska" and self._has_demuxer_error(log_records)
        self._reformatter = VideoReformatter()
        rate = stream.guessed_rate
        self.frame_rate = Fraction(rate.numerator, rate.denominator) if rate else DEFAULT_FRAME_RATE
        self.estimated_frame_count = round((container.duration or 0) / av.time_base * self.frame_rate)

    def read_frames(self) -> Iterator[tuple[float, Frame]]:
        """Each upright frame with its time in seconds. After the last, raises DamagedVideoError if any were lost."""
        frame_count, seconds = 0, -1.0
        start_seconds = float((self._stream.start_time or 0) * self._stream.time_base)
        with self._resources:
            for decoded in self._decode_frames():
                timestamp = max((decoded.time or 0.0) - start_seconds, 0.0)
                seconds = timestamp if timestamp > seconds else seconds + 1 / self.frame_rate
                frame_count += 1
                yield seconds, self._convert_frame(decoded)
        if self._is_damaged or not frame_count:
            raise DamagedVideoError(f"The video is damaged or cut off. {frame_count} of its frames could be read.")

    def _decode_frames(self) -> Iterator[av.VideoFrame]:
        packets = self._container.demux(self._stream)
        packet_count, end_timestamp, has_keyframe = 0, 0, False
        while True:
            with av.logging.Capture() as log_records:
                packet = self._read_packet(packets)
                frames, is_intact = ([], True) if packet is None else _decode_packet(packet)
            self._is_damaged |= self._has_demuxer_error(log_records)
            if packet is None:
                break
            # A recording may start between two keyframes, and what precedes the first one is not damage.
            has_keyframe |= packet.is_keyframe
            self._is_damaged |= has_keyframe and not is_intact
            if packet.size:  # the last packet is empty, and only flushes the decoder
                packet_count, end_timestamp = packet_count + 1, (packet.dts or 0) + (packet.duration or 0)
            yield from frames
        self._is_damaged |= self._is_truncated(packet_count, end_timestamp)

    def _read_packet(self, packets: Iterator[av.Packet[av.VideoStream]]) -> av.Packet[av.VideoStream] | None:
        try:
            return next(packets, None)
        except av.FFmpegError:
            self._is_damaged = True
            return None

    def _has_demuxer_error(self, log_records: list[tuple[int, str, str]]) -> bool:
        return any(source == self._container.format.name for _, source, _ in log_records)

    def _is_truncated(self, packet_count: int, end_timestamp: int) -> bool:
        """For the containers whose demuxer may reach a premature end of file without an error."""
        match self._demuxer:
            case "mov":  # its index includes the frames that an edit list hides
                return packet_count < len(self._stream.index_entries)
            case "avi" if self._stream.frames != AVI_UNKNOWN_FRAME_COUNT:  # its timestamps count frames
                return (self._stream.frames - end_timestamp) * self._stream.time_base > AVI_TOLERANCE_SECONDS
            case "asf":  # FFmpeg discards the declared duration if the file is shorter than declared
                return self._container.duration_estimation_method != "stream"
            case "mpegts":
                return all((self._container.size or 0) % size for size in TRANSPORT_STREAM_PACKET_SIZES)
        return False

    def _convert_frame(self, decoded: av.VideoFrame) -> Frame:
        """RGB with square pixels, rotated and mirrored as the display matrix says."""
        width = max(round(decoded.width * float(self._stream.sample_aspect_ratio or 1)), 1)
        _check_frame_size(width, decoded.height)
        if decoded.colorspace in UNSUPPORTED_COLOUR_MATRICES:
            decoded.colorspace = BT709_COLOUR_MATRIX
        pixels = self._reformatter.reformat(decoded, width=width, format="rgb24", threads=1).to_ndarray()
        if matrix := decoded.side_data.get("DISPLAYMATRIX"):
            pixels = _apply_display_matrix(pixels, np.frombuffer(matrix, np.int32).reshape(3, 3))
        return Frame.from_pixels(np.asarray(pixels, np.uint8))


def _decode_packet(packet: av.Packet[av.VideoStream]) -> tuple[list[av.VideoFrame], bool]:
    """The frames that `packet` completes, and whether they were decoded without an error."""
    try:
        frames = packet.decode()
    except av.FFmpegError:
        return [], False
    return frames, not any(frame.is_corrupt for frame in frames)


def _check_frame_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise InvalidMediaError("The video is larger than 7680x4320 pixels.")


def _apply_display_matrix(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`matrix` takes a stored (x, y) row vector to the display. It is rounded to a multiple of 90 degrees."""
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels, matrix = cv2.transpose(pixels), matrix[[1, 0]]
    if matrix[0, 0] < 0:
        pixels = cv2.flip(pixels, 1)
    return cv2.flip(pixels, 0) if matrix[1, 1] < 0 else pixels

"""Video files in the containers and codecs that cameras, phones and editors produce."""

from fractions import Fraction

import av
import numpy as np

FRAME_RATE = 25
KEYFRAME_INTERVAL = 10
# The codec and the muxer's options, by file name.
CONTAINERS = {
    "h264.mp4": ("libx264", {"movflags": "faststart"}),
    "fragmented.mp4": ("libx264", {"movflags": "frag_keyframe+empty_moov"}),
    "mpeg4.mov": ("mpeg4", {"movflags": "faststart"}),
    "h264.mkv": ("libx264", {"cluster_time_limit": "300"}),
    "vp8.webm": ("libvpx", {"cluster_time_limit": "300"}),
    "no-duration.webm": ("libvpx", {"cluster_time_limit": "300", "live": "1"}),
    "mpeg4.avi": ("mpeg4", {}),
    "h264.ts": ("libx264", {}),
    "mpeg2.mpg": ("mpeg2video", {}),
    "wmv2.wmv": ("wmv2", {}),
}


def encode_video(path, images, configure_stream=lambda stream: None, first_index=0):
    """Encode grey `images` as CONTAINERS says for the file's name. Frames at a negative index are hidden."""
    codec, options = CONTAINERS[path.name]
    with av.open(path, "w", container_options=options) as container:
        speed_options = {"libx264": {"preset": "veryfast"}, "libvpx": {"deadline": "realtime"}}.get(codec, {})
        stream = container.add_stream(codec, FRAME_RATE, speed_options)
        stream.cctx.height, stream.cctx.width = images[0].shape
        stream.cctx.gop_size, stream.cctx.bit_rate = KEYFRAME_INTERVAL, 8 * images[0].size
        configure_stream(stream)
        for index, image in enumerate(images, first_index):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "gray")
            frame.pts, frame.time_base = index, Fraction(1, FRAME_RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def zero_middle_bytes(path):
    content = bytearray(path.read_bytes())
    start, stop = len(content) * 45 // 100, len(content) * 55 // 100
    content[start:stop] = bytes(stop - start)
    path.write_bytes(content)
    return path

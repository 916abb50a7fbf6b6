"""One picture, saved in each of the forms that cameras, phones and scanners produce."""

import io

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

Turn = Image.Transpose
# How the pixels are stored for each EXIF orientation: the inverse of what a viewer does.
STORED_AS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}

pillow_heif.register_heif_opener()


def encode_image(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def encode_with_orientation(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = image.transpose(STORED_AS[orientation]) if orientation in STORED_AS else image
    return encode_image(stored, kind, exif=exif.tobytes())


def convert_to_high_bit_depth(image, peak):
    return Image.fromarray((np.asarray(image.convert("L")) / 255 * peak).astype(np.uint16))


def with_clear_corner(image):
    clear = image.convert("RGBA")
    clear.paste((0, 0, 0, 0), (0, 0, 8, 8))
    return clear


def corrupt_bytes(content, chance):
    data = bytearray(content)
    # Half of the time in the header, where a change decides most.
    at = chance.randrange(chance.choice([min(200, len(data)), len(data)]))
    match chance.randrange(4):
        case 0:
            del data[at:]
        case 1:
            data[at] = chance.choice([0, 1, 127, 128, 255])
        case 2:
            data[at : at + 4] = chance.randbytes(4)
        case 3:
            data[at : at + chance.randrange(40)] = chance.randbytes(chance.randrange(40))
    return bytes(data)


IMAGE_ENCODERS = {
    **{f"orientation-{n}.jpg": lambda image, n=n: encode_with_orientation(image, n) for n in range(1, 9)},
    **{
        f"orientation-6.{kind}": lambda image, kind=kind: encode_with_orientation(image, 6, kind)
        for kind in ("png", "webp", "tiff")
    },
    "orientation-6.heic": lambda image: encode_with_orientation(image, 6, "HEIF"),
    "orientation-6.avif": lambda image: encode_with_orientation(image, 6, "AVIF"),
    "orientation-unset.jpg": lambda image: encode_with_orientation(image, 0),
    "broken-exif.jpg": lambda image: encode_image(image, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff" + bytes(20)),
    "UPPER.JPG": lambda image: encode_image(image, "JPEG"),
    "progressive.jpeg": lambda image: encode_image(image, "JPEG", progressive=True),
    "cmyk.jpg": lambda image: encode_image(image.convert("CMYK"), "JPEG"),
    "multi-picture.jpg": lambda image: encode_image(
        image, "MPO", save_all=True, append_images=[image.rotate(180).reduce(4)]
    ),
    "alpha.png": lambda image: encode_image(with_clear_corner(image), "PNG"),
    "grey-alpha.png": lambda image: encode_image(with_clear_corner(image).convert("LA"), "PNG"),
    "palette.png": lambda image: encode_image(with_clear_corner(image).quantize(), "PNG"),
    "16-bit.png": lambda image: encode_image(convert_to_high_bit_depth(image, 65535), "PNG"),
    "16-bit.pgm": lambda image: encode_image(convert_to_high_bit_depth(image, 65535), "PPM"),
    "12-bit.tif": lambda image: encode_image(convert_to_high_bit_depth(image, 4095), "TIFF"),
    "float.tif": lambda image: encode_image(Image.fromarray(np.asarray(image.convert("L"), np.float32) / 255), "TIFF"),
    "lzw.tiff": lambda image: encode_image(image, "TIFF", compression="tiff_lzw"),
    "heic-named.jpg": lambda image: encode_image(image, "HEIF"),
    "lossy.webp": lambda image: encode_image(image, "WEBP"),
    "plain.bmp": lambda image: encode_image(image, "BMP"),
    "still.gif": lambda image: encode_image(image, "GIF"),
    "grey.pgm": lambda image: encode_image(image.convert("L"), "PPM"),
    "no-extension": lambda image: encode_image(image, "JPEG"),
}

"""Image files, through Pillow."""

import warnings

import numpy as np

from gpuheur.formats.source import FilePath, FormatError

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def read_picture(path: FilePath) -> np.ndarray:
    """The pixels, upright as a viewer shows them: RGBA, or grey if they have over 8 bits."""
    try:
        from PIL import Image, ImageOps
    except ImportError:
        raise ValueError("reading an image needs gpuheur's [images] extra") from None
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            picture = ImageOps.exif_transpose(file)
            return np.asarray(picture if picture.mode[0] in "IF" else picture.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        if getattr(error, "filename", None):
            raise
        raise FormatError(f"{path}: this is not an image that can be read ({error})") from None

"""From any pixel format and colour profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms


def to_srgb(image: Image.Image, factor: int = 1) -> Image.Image:
    """The picture in sRGB, on white where it is transparent, reduced by a whole factor."""
    profile = image.info.get("icc_profile")
    image = _opaque_eight_bit(image)
    if factor > 1:
        image = image.reduce(factor)
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _opaque_eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        # Stretched, as scanners and instruments often fill only some of the bits.
        return Image.fromarray((levels * (255 / (levels.max() or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        layer, paper = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB, which needs none, and for a profile that is damaged or meant for another mode."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if "srgb" in (source.profile.profile_description or "").lower():
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, TypeError, ValueError, ImageCms.PyCMSError):
        return None

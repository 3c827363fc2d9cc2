"""Which files are worth opening, and the limits on them."""

from photo_tagger.errors import UserError

MOST_PIXELS = 250_000_000
MOST_BYTES = 2_000_000_000


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEVELOPED = _words("jpg jpeg jpe jfif heic heif hif")  # what a camera writes beside a RAW file
RAW = _words(
    "3fr arw cr2 cr3 crw dcr dng erf iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"
)
PICTURES = DEVELOPED | RAW | _words("avif bmp gif mpo png tif tiff webp")
VIDEOS = _words("3g2 3gp avi flv m2ts m4v mkv mod mov mp4 mpeg mpg mts vob webm wmv")


class UnreadablePhoto(UserError):
    """The file cannot be shown as a picture."""


def split_name(name: str) -> tuple[str, str]:
    """A file name's stem, and its extension in lower case without the dot."""
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot else (name, "")


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> UnreadablePhoto:
    return UnreadablePhoto(f"The picture is larger than the limit of {MOST_PIXELS // 10**6} megapixels.")

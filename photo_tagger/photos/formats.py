"""Which files are worth opening, and the limits on them."""

import errno
import os
import stat
from pathlib import Path

from photo_tagger.errors import UserError
from photo_tagger.paths import is_placeholder

MOST_PIXELS = 250_000_000
MOST_BYTES = 2_000_000_000


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEIF = _words("heic heics heif heifs hif")
DEVELOPED = HEIF | _words("jfi jfif jif jpe jpeg jpg jxl")  # what a camera writes beside a RAW file
RAW = _words(
    """3fr arq arw bay cap cr2 cr3 crw cs1 dcr dcs dng erf fff iiq k25 kdc mdc mef mos mrw nef nrw orf ori pef
    pxn raf raw rw2 rwl sr2 srf srw sti x3f"""
)
PICTURES = DEVELOPED | RAW | _words("apng avif avifs bmp dib gif jps mpo png tif tiff webp")
UNSUPPORTED_PICTURES = _words(
    """afphoto ai ari bpg cin cpt dcm dds djvu dpx eip emf eps exr fit fits flif fpx gpr hdp hdr icns
    ico iff insp j2c j2k jb2 jbg jbig jls jng jp2 jpc jpf jph jpm jpx jxr jxs kra lbm lfp lfr miff mng ora pam
    pbm pcd pct pcx pdd pdn pfm pgf pgm pic pict pnm ppm psb psd psp pspimage ptif ptx pxd pxm qoi ras rgb rwz
    sfw sgi sun svg svgz tga viff wbmp wdp wmf wp2 wpg xbm xcf xisf xpm xwd"""
)
VIDEOS = _words("3g2 3gp 3gp2 3gpp asf avi divx f4v flv m2t m2ts m4v mkv mov mp mp4 mpeg mpg mts qt webm wmv")
UNSUPPORTED_VIDEOS = _words(
    """360 amv braw crm dav dv h264 h265 hevc insv lrf lrv m1v m2p m2v mj2 mjpeg mjpg mod mpe mpv mqv mxf nev
    ogm ogv r3d rm rmvb tod ts vob vro wtv y4m"""
)
FILMS = _words("mov mp mp4")  # what a phone writes beside the still of a Live Photo
READABLE = PICTURES | VIDEOS
MEDIA = READABLE | UNSUPPORTED_PICTURES | UNSUPPORTED_VIDEOS
TIFF_STARTS = (b"II*\0", b"MM\0*")
IN_THE_CLOUD = "The file is only in the cloud, and was not downloaded."


class UnreadablePhoto(UserError):
    """The file cannot be shown as a picture."""


def split_name(name: str) -> tuple[str, str]:
    """A file name's stem, and its extension in lower case without the dot."""
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot else (name, "")


def is_video(path: Path | str) -> bool:
    return split_name(str(path))[1] in VIDEOS


def check_readable(path: Path) -> os.stat_result:
    """Refuse what reading would block on or download. Raises OSError too."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadablePhoto("This is not a file.")
    if is_placeholder(status):
        raise UnreadablePhoto(IN_THE_CLOUD) from OSError(errno.EAGAIN, "in the cloud")
    return status


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> UnreadablePhoto:
    return UnreadablePhoto(f"The picture is larger than the limit of {MOST_PIXELS // 10**6} megapixels.")

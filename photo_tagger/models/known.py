"""The models that the program can use, and where their makers publish them."""

from dataclasses import dataclass
from pathlib import Path

HUB = "https://huggingface.co"


@dataclass(frozen=True)
class Published:
    """A file as its makers published it. It counts, under any name, only if size and hash are right."""

    size: int
    sha256: str


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    purpose: str  # completes "For …"
    licence: str
    urls: tuple[str, ...]  # tried in this order
    download: Published  # the file at each URL
    prepared: str  # the file's name in the store; its number rises when the conversion changes
    unpacked: Published | None = None  # what the download holds, where that is packed with bzip2

    @property
    def size(self) -> int:
        """Of the download, in bytes."""
        return self.download.size


def float_form(prepared: Path) -> Path:
    """Where an 8-bit network's float form is kept. Accelerators hand the 8-bit operators back to the CPU."""
    return prepared.with_suffix(".float.onnx")


def text_encoder(prepared: Path) -> Path:
    """Where SigLIP's text encoder is kept. The prepared file itself is its image encoder."""
    return prepared.with_suffix(".text.onnx")


def _on_hub(repository: str, revision: str, file: str) -> tuple[str, ...]:
    """The pinned revision, then the main branch, which is all that some mirrors keep."""
    return tuple(f"{HUB}/{repository}/resolve/{each}/{file}" for each in (revision, "main"))


def _from_dlib(revision: str, file: str) -> tuple[str, ...]:
    on_github = (
        f"https://github.com/davisking/dlib-models/raw/{each}/{file}" for each in (revision, "master")
    )
    return (*on_github, f"https://dlib.net/files/{file}")


_YUNET = "face_detection_yunet_2023mar.onnx"
_IDIAP = "https://gitlab.idiap.ch/bob/bob.paper.tbiom2023_edgeface/-/raw"
_SIGLIP = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"

MODELS = (
    Model(
        name="yunet",
        title="YuNet",
        purpose="finding faces",
        licence="MIT",
        urls=(
            *_on_hub("opencv/face_detection_yunet", "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310", _YUNET),
            f"https://github.com/opencv/opencv_zoo/raw/main/models/face_detection_yunet/{_YUNET}",
        ),
        download=Published(232_589, "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"),
        prepared="yunet-1.onnx",
    ),
    Model(
        name="edgeface",
        title="EdgeFace",
        purpose="recognising faces",
        licence="BSD-3-Clause",
        urls=(
            f"{_IDIAP}/5eeebb9a6dee6e533f3ce06ffebb2e6d30c2c9c7/checkpoints/edgeface_xs_q.pt",
            f"{_IDIAP}/master/checkpoints/edgeface_xs_q.pt",
            "https://github.com/otroshi/edgeface/raw/main/checkpoints/edgeface_xs_q.pt",
        ),
        download=Published(2_993_451, "a31314377876ab9fa2a75e5638bc528efe79fd17d5c9c0a228fb7f846d7581a6"),
        prepared="edgeface-2.onnx",
    ),
    Model(
        name="yolox",
        title="YOLOX-Nano",
        purpose="finding people and animals",
        licence="Apache-2.0",
        urls=("https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",),
        download=Published(3_659_407, "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"),
        prepared="yolox-1.onnx",
    ),
    Model(
        name="reid",
        title="Intel re-identification",
        purpose="recognising people by their clothes",
        licence="Apache-2.0",
        urls=(  # the two numbers do differ
            "https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1/"
            "person-reidentification-retail-0287/person-reidentification-retail-0267.onnx",
        ),
        download=Published(3_571_437, "ca531dc7b2f0efabc6d26b128dbf6a5e9c7b634339acdb36d11476f999f2c186"),
        prepared="reid-2.onnx",
    ),
    Model(
        name="dinov2",
        title="DINOv2",
        purpose="recognising pets and finding objects",
        licence="Apache-2.0",
        urls=_on_hub(
            "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors"
        ),
        download=Published(88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        prepared="dinov2-2.onnx",
    ),
    Model(
        name="siglip",
        title="SigLIP",
        purpose="searching by what photos show",
        licence="Apache-2.0",
        urls=_on_hub(*_SIGLIP, "model.safetensors"),
        download=Published(812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"),
        prepared="siglip-1.onnx",
    ),
    Model(
        name="siglip-tokenizer",
        title="SigLIP's tokenizer",
        purpose="reading descriptions",
        licence="Apache-2.0",
        urls=_on_hub(*_SIGLIP, "spiece.model"),
        download=Published(798_330, "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),
        prepared="siglip-tokenizer-1.model",
    ),
    Model(
        name="dlib-face",
        title="dlib face network",
        purpose="recognising faces, in place of EdgeFace",
        licence="public domain",
        urls=_from_dlib(
            "2a61575dd45d818271c085ff8cd747613a48f20d", "dlib_face_recognition_resnet_model_v1.dat.bz2"
        ),
        download=Published(21_428_389, "abb1f61041e434465855ce81c2bd546e830d28bcbed8d27ffbe5bb408b11553a"),
        unpacked=Published(22_466_066, "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"),
        prepared="dlib-face-2.onnx",
    ),
    Model(
        name="dlib-landmarks",
        title="dlib face landmarks",
        purpose="aligning faces for the dlib face network",
        licence="public domain",
        urls=_from_dlib(
            "5f593613498c0c7e8c7c62f3ee14af12c5305d42", "shape_predictor_5_face_landmarks.dat.bz2"
        ),
        download=Published(5_706_710, "6e787bbebf5c9efdb793f6cd1f023230c4413306605f24f299f12869f95aa472"),
        unpacked=Published(9_150_489, "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888"),
        prepared="dlib-landmarks-1.dat",
    ),
    Model(
        name="detr",
        title="DETR",
        purpose="finding people and animals, in place of YOLOX-Nano",
        licence="Apache-2.0",
        urls=_on_hub(
            "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "model.safetensors"
        ),
        download=Published(166_587_896, "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"),
        prepared="detr-2.onnx",
    ),
)

SIGLIP = frozenset({"siglip", "siglip-tokenizer"})  # fetched only for a library that searches by content

# Files that earlier versions of the program put in the store, and that none of these models uses.
OBSOLETE = ("detr-2.quick.onnx",)

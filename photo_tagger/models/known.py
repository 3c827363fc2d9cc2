"""The models that the program can use, and where their makers publish them."""

from dataclasses import dataclass

HUB = "https://huggingface.co"
DLIB = "https://github.com/davisking/dlib-models/raw/master"


@dataclass(frozen=True)
class Published:
    """A file as its makers published it. It counts, under any name, only if size and hash are right."""

    size: int
    sha256: str


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    without: str  # what the user goes without while it is missing
    licence: str
    url: str
    download: Published  # the file at the URL
    prepared: str  # the file's name in the store; its number rises when the conversion changes
    unpacked: Published | None = None  # what the download holds, where that is packed with bzip2

    @property
    def size(self) -> int:
        """Of the download, in bytes."""
        return self.download.size


MODELS = (
    Model(
        name="yunet",
        title="YuNet face finder",
        without="finding small, turned and partly hidden faces",
        licence="MIT",
        url=f"{HUB}/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx",
        download=Published(232_589, "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"),
        prepared="yunet-1.onnx",
    ),
    Model(
        name="dlib-face",
        title="dlib face network",
        without="recognising faces reliably from one day to another",
        licence="public domain",
        url=f"{DLIB}/dlib_face_recognition_resnet_model_v1.dat.bz2",
        download=Published(21_428_389, "abb1f61041e434465855ce81c2bd546e830d28bcbed8d27ffbe5bb408b11553a"),
        unpacked=Published(22_466_066, "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"),
        prepared="dlib-face-2.onnx",
    ),
    Model(
        name="dlib-landmarks",
        title="dlib face landmarks",
        without="aligning faces for the dlib face network",
        licence="public domain",
        url=f"{DLIB}/shape_predictor_5_face_landmarks.dat.bz2",
        download=Published(5_706_710, "6e787bbebf5c9efdb793f6cd1f023230c4413306605f24f299f12869f95aa472"),
        unpacked=Published(9_150_489, "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888"),
        prepared="dlib-landmarks-1.dat",
    ),
    Model(
        name="detr",
        title="DETR figure finder",
        without="finding people in any pose, and whole animals",
        licence="Apache-2.0",
        url=f"{HUB}/facebook/detr-resnet-50/resolve/main/model.safetensors",
        download=Published(166_587_896, "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"),
        prepared="detr-2.onnx",
    ),
    Model(
        name="dinov2",
        title="DINOv2 image features",
        without="close matching of clothes and pets, and the best detectors",
        licence="Apache-2.0",
        url=f"{HUB}/facebook/dinov2-small/resolve/main/model.safetensors",
        download=Published(88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        prepared="dinov2-2.onnx",
    ),
)

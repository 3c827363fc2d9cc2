import shutil
import subprocess
from pathlib import Path

import pytest

LINUX = Path(__file__).parents[1] / "packaging/linux"


@pytest.mark.parametrize(
    ("validator", "pattern"),
    [(["desktop-file-validate"], "*.desktop"), (["appstreamcli", "validate", "--no-net"], "*.metainfo.xml")],
)
def test_the_desktop_files_are_valid(validator, pattern):
    if not shutil.which(validator[0]):
        pytest.skip(f"{validator[0]} is not installed")
    (file,) = LINUX.glob(pattern)
    done = subprocess.run([*validator, file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout

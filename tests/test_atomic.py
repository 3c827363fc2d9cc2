import os

import pytest

from photo_tagger.atomic import replacing


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe, private=False) as stream:
            stream.write(b"tags")
        assert reader.read() == b"tags"
    assert pipe.is_fifo()

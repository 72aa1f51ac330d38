import os

import pytest

from pfa_ext import PfaError
from pfa_ext.core.files import write_atomically


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "full"), PfaError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_broken_write_leaves_the_old_file_whole(failure, raised, tmp_path, monkeypatch):
    def fail(_):
        raise failure

    path = tmp_path / "model.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_atomically(path, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("model.json", "old")]


def test_a_write_keeps_the_link_and_the_permissions(tmp_path):
    path, link = tmp_path / "model.json", tmp_path / "link.json"
    path.touch(0o600)
    link.symlink_to(path)
    write_atomically(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )

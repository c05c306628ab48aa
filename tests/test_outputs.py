import pytest

from shaftwise.outputs import atomic


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "old.json").touch()
    return folder


def names(folder):
    return sorted(path.name for path in folder.rglob("*"))


def test_a_folder_is_replaced_whole(model):
    with atomic(model) as draft:
        draft.mkdir()
        (draft / "new.json").touch()
    assert names(model.parent) == ["model", "new.json"]


def test_a_failed_write_leaves_the_old_folder_and_no_draft(model):
    with pytest.raises(OSError, match="full"), atomic(model) as draft:
        draft.mkdir()
        raise OSError("The disk is full.")
    assert names(model.parent) == ["model", "old.json"]

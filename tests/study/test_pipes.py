import os

import pytest

from celweave.errors import InputError
from celweave.settings.run import Settings
from celweave.study import pipes
from celweave.study.locate import locate
from celweave.workflow.prepare import prepare

TABLES = {
    "source": "gene,a,b,c\ng1,1.5,2,3\ng2,4,5,6\ng3,7,8,1\n",
    "samples": "sample,group\na,x\nb,x\nc,y\n",
    "annotation": "probeset,symbol\ng1,TP53\ng2,MYC\n",
}


@pytest.fixture
def piped():
    """As a shell's `<(...)` names it."""
    ends = []

    def pipe(text):
        read, write = os.pipe()
        os.write(write, text.encode())
        os.close(write)
        ends.append(read)
        return f"/dev/fd/{read}"

    yield pipe
    for end in ends:
        os.close(end)


def test_tables_from_pipes_give_the_plan_that_files_give(tmp_path, piped):
    for key, text in TABLES.items():
        (tmp_path / key).write_text(text)
    settings = [
        Settings(**{key: str(tmp_path / key) for key in TABLES}),
        Settings(**{key: piped(text) for key, text in TABLES.items()}),
    ]
    files, from_pipes = (prepare(locate(s, tmp_path / "x"), s, tmp_path / "x", 1) for s in settings)
    assert (from_pipes.design, from_pipes.prepared) == (files.design, files.prepared)
    assert [i["sha256"] for i in from_pipes.inputs] == [i["sha256"] for i in files.inputs]


def test_an_empty_or_endless_pipe(tmp_path, piped, monkeypatch):
    with pytest.raises(InputError, match="Nothing came through the pipe"):
        locate(Settings(source=piped("")), tmp_path)
    monkeypatch.setattr(pipes, "MAX_TABLE_BYTES", 10)
    with pytest.raises(InputError, match="The pipe gives more than"):
        locate(Settings(source=piped(TABLES["source"])), tmp_path)
    assert not list(tmp_path.iterdir())

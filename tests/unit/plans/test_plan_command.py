import json

import libtorrent
import pytest
from typer.testing import CliRunner

from pipeline.cli.plan import app

FILM = {"id": "a", "name": "", "context": "", "files": [{"path": "Брат.1997.mkv", "size": 9}]}
LINKS = {"Брат.1997.mkv": "movies/Брат (1997)/Брат (1997).mkv"}


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, env={"COLUMNS": "200"})


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_lines_are_read_with_a_bom_crlf_blank_lines_and_unknown_keys():
    line = json.dumps({**FILM, "note": 1}, ensure_ascii=False)
    result = run("--jsonl", stdin=f"\ufeff{line}\r\n \r\n{line}".encode())
    assert result.exit_code == 0
    assert [(a["id"], a["decision"], a["links"]) for a in answers(result)] == [
        ("a", "auto", LINKS)
    ] * 2


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"{oops", "Invalid JSON"),
        (b'{"id": 1}', "files: Field required"),
        (b'{"files": [{"path": "a", "size": "big"}]}', "files.0.size"),
        (b"\xff\xfe", "not UTF-8"),
        (json.dumps({"files": FILM["files"] * 20_001}).encode(), "more than 20000 files"),
    ],
    ids=["syntax", "no files", "size", "encoding", "too many"],
)
def test_a_bad_line_is_named_and_the_others_are_answered(bad, cause):
    good = json.dumps(FILM).encode()
    result = run("--jsonl", stdin=b"\n".join([good, bad, good]))
    assert result.exit_code == 1 and len(answers(result)) == 2
    assert result.stderr.startswith("Line 2: ") and cause in result.stderr


def test_review_has_no_links_but_a_proposal():
    line = json.dumps({"id": 7, "files": [{"path": "Heat.mkv", "size": 9}]})
    [answer] = answers(run("--jsonl", stdin=line))
    assert (answer["id"], answer["decision"], answer["links"]) == (7, "review", {})
    assert answer["proposal"] == {"Heat.mkv": "movies/Heat/Heat.mkv"}
    assert "no year" in answer["reasons"][0]


def test_a_folder_is_shown_as_a_table_with_its_names_as_text(tmp_path):
    folder = tmp_path / "Brat.1997"
    folder.mkdir()
    (folder / "brat.mkv").write_bytes(b"x")
    (folder / "[red]notes\x1b.txt").write_bytes(b"")
    shown = run(folder, "--context", "Брат (1997) BDRip").stdout
    assert "movies/Брат (1997)/Брат (1997).mkv" in shown and "[red]notes .txt" in shown


def test_a_torrent_file_is_planned(tmp_path):
    info = {
        b"name": "Брат.1997.mkv".encode(),
        b"length": 9,
        b"piece length": 16384,
        b"pieces": b"x" * 20,
    }
    path = tmp_path / "a.torrent"
    path.write_bytes(libtorrent.bencode({b"info": info}))
    assert json.loads(run(path, "--json").stdout)["links"] == LINKS


def test_a_missing_or_broken_file_is_explained(tmp_path):
    path = tmp_path / "a.torrent"
    assert "No such file" in run(path).stderr
    path.write_text("<html>")
    result = run(path)
    assert result.exit_code == 1 and result.stderr.startswith(f"{path}: ")

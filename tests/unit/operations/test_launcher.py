import os
import shlex
import signal
import subprocess
import sys
from contextlib import nullcontext

import psutil
import pytest

from pipeline.cli.launcher import home, postgres, programs, qbittorrent, supervisor
from pipeline.cli.launcher.child import Program, spawn
from pipeline.cli.launcher.errors import LaunchError
from pipeline.cli.launcher.supervisor import Interrupted, Supervisor


def shell(name, script, folder, **options):
    command = ["sh", "-c", script]
    return Program(name=name, command=command, environment=os.environ, cwd=folder, **options)


def test_applications_stop_before_servers_and_a_deaf_one_is_killed(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(supervisor, "APPLICATIONS_DEADLINE", 1.0)
    script = "trap '{}' TERM; echo $$ >{}; while :; do sleep 0.05; done"
    with Supervisor(tmp_path) as running:
        for name, on_term in {
            "server": "echo server >>order; exit",
            "slow": "sleep 0.1; echo slow >>order; exit",
            "deaf": "",
        }.items():
            running.start(
                shell(name, script.format(on_term, name), tmp_path, server=name == "server")
            )
            running.wait_until_ready(name, (tmp_path / name).exists)
    assert (tmp_path / "order").read_text().split() == ["slow", "server"]
    assert not psutil.pid_exists(int((tmp_path / "deaf").read_text()))
    assert "deaf did not stop in time" in capfd.readouterr().out


def test_a_server_that_keeps_dying_fails_the_start_with_its_last_words(tmp_path, capfd):
    with Supervisor(tmp_path) as running, pytest.raises(LaunchError, match="does not start"):
        running.start(shell("db", "printf 'disk full'; exit 3", tmp_path, server=True))
        running.wait_until_ready("db", lambda: False)
    assert "db       | disk full\ndb exited with status 3" in capfd.readouterr().out


def test_sigterm_breaks_into_a_start(tmp_path):
    with Supervisor(tmp_path) as running, pytest.raises(Interrupted):
        running.start(shell("slow", "exec sleep 60", tmp_path))
        running.wait_until_ready("slow", lambda: signal.raise_signal(signal.SIGTERM))


def test_a_leftover_is_ended_and_a_stranger_with_a_reused_pid_is_not(tmp_path):
    (tmp_path / "run").mkdir()
    with (
        spawn(shell("worker", "exec sleep 60", tmp_path), tmp_path / "run") as leftover,
        subprocess.Popen(["sleep", "60"], start_new_session=True) as stranger,
    ):
        (tmp_path / "run/web.pid").write_text(f"{stranger.pid} 15\n")
        with home.hold(tmp_path):
            assert leftover.wait(30) == -signal.SIGTERM
            assert stranger.poll() is None
        stranger.kill()


def test_data_from_another_major_version_of_postgres_is_explained(tmp_path):
    (tmp_path / "postgres/data").mkdir(parents=True)
    (tmp_path / "postgres/data/PG_VERSION").write_text("10\n")
    with pytest.raises(LaunchError, match="Install Postgres 10 again"), postgres.prepare(tmp_path):
        pass


def test_qbittorrents_own_options_survive_a_start_and_offline_is_undone(tmp_path):
    conf = tmp_path / "qBittorrent.conf"
    qbittorrent.configure(conf, {}, offline=True)
    assert "Session\\DHTEnabled=false" in conf.read_text()
    qbittorrent.configure(conf, {}, offline=False)
    assert "DHTEnabled" not in conf.read_text()
    assert "InterfaceAddress" not in conf.read_text()

    users = "[BitTorrent]\nSession\\InterfaceAddress=10.8.0.2\nSession\\Tags=50%, a;b\n"
    conf.write_text(users)
    qbittorrent.configure(conf, {"Preferences/WebUI/Port": "1"}, offline=False)
    assert conf.read_text() == f"{users}\n[Preferences]\nWebUI\\Port=1\n\n"


@pytest.fixture
def need(tmp_path, monkeypatch):
    """A missing program, on a machine whose only package manager is a script that installs it."""
    manager = tmp_path / "brew"
    manager.write_text(f'#!/bin/sh\n/bin/cp "$0" {shlex.quote(str(tmp_path))}/"$2"\n')
    manager.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(programs.UNATTENDED, raising=False)
    monkeypatch.setattr(programs, "on_terminal", lambda: False)
    return programs.Need("Thing", ("thing-d",), {"brew": "thing-d"}, instead="THING_URL")


def test_with_no_terminal_the_line_to_type_is_printed_and_nothing_is_installed(need):
    with pytest.raises(LaunchError, match=r"(?s)brew install thing-d.*set THING_URL"):
        programs.ensure([need])
    assert not need.find_all()


def test_under_the_run_script_a_missing_program_is_installed_unasked(need, monkeypatch, capfd):
    monkeypatch.setenv(programs.UNATTENDED, "1")
    programs.ensure([need])
    assert need.find_all()
    assert "+ brew install thing-d" in capfd.readouterr().err


@pytest.mark.parametrize("answer", [True, False])
def test_on_a_terminal_the_answer_decides(need, monkeypatch, answer):
    monkeypatch.setenv(programs.UNATTENDED, "1")
    monkeypatch.setattr(programs, "on_terminal", lambda: True)
    monkeypatch.setattr(programs.typer, "confirm", lambda *_, **__: answer)
    with nullcontext() if answer else pytest.raises(LaunchError):
        programs.ensure([need])
    assert bool(need.find_all()) == answer


def test_the_launcher_loads_no_driver_or_framework():
    code = "import sys, pipeline.cli.main, pipeline.cli.launcher.up; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"psycopg", "redis", "httpx2", "starlette", "dramatiq", "libtorrent"}

import os
import signal
import socket
import subprocess

import pytest
from rig import TOOLS
from support import farread_command, run_farread

from farread_services.stack.settings import load_settings
from farread_services.stack.tools import SERVERS, install_tools


def test_one_command_starts_a_stack_and_ctrl_c_leaves_nothing_running(video, tmp_path):
    install_tools(TOOLS, SERVERS)
    (folder := tmp_path / "my stack").mkdir()
    (folder / "tools").symlink_to(TOOLS)
    command = farread_command(
        "stack", "--folder", folder, "--teacher", "builtin", "--without", "carrier", "training"
    )
    as_background_job = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]
    with subprocess.Popen(as_background_job, stderr=subprocess.PIPE, text=True) as stack:
        try:
            assert any(line.startswith("Ready") for line in stack.stderr)
            settings = load_settings(folder / "env")
            done = run_farread("submit", video, "--label-only", "--wait", env=os.environ | settings)
            assert done.returncode == 0, done.stderr
            assert "running there already" in run_farread("stack", "--folder", folder).stderr
        finally:
            stack.send_signal(signal.SIGINT)
        assert stack.wait() == 0
    assert (folder / "env").stat().st_mode & 0o077 == 0
    for address in (value for value in settings.values() if "127.0.0.1:" in value):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))

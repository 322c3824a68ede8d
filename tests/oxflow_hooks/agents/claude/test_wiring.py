import json

from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.claude import wiring
from support import write


def servers(repo):
    return json.loads((repo / ".mcp.json").read_text())["mcpServers"]


def test_our_server_comes_and_goes_beside_the_teams(tmp_path):
    settings = load_settings(write(tmp_path, {".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'}))
    wiring.add(settings, auto_memory=True)
    ours = {"type": "stdio", "command": "oxflow-wiki", "args": ["mcp"]}
    assert servers(tmp_path) == {"db": {"command": "db"}, "oxflow-wiki": ours}
    wiring.remove(settings, auto_memory=True, original=lambda _: {})
    assert servers(tmp_path) == {"db": {"command": "db"}}


def test_the_teams_command_for_our_server_survives_another_install(tmp_path):
    write(tmp_path, {".mcp.json": '{"mcpServers": {"oxflow-wiki": {"command": "uv"}}}'})
    wiring.add(load_settings(tmp_path), auto_memory=True)
    assert servers(tmp_path) == {"oxflow-wiki": {"command": "uv"}}

"""The `oxflow-hooks` command."""

import sys


def main() -> None:
    """Hooks run on every tool call, so they are served before click is imported."""
    match sys.argv[1:]:
        case ["run", event] if not event.startswith("-"):
            from oxflow_hooks.dispatch import run

            run(event, "claude")
        case ["run", event, "--agent", agent]:
            from oxflow_hooks.dispatch import run

            run(event, agent)
        case _:
            from oxflow_hooks.group import group

            group(prog_name="oxflow-hooks")

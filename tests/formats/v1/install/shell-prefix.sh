#!/bin/sh
# Written by `oxflow-hooks install`, and named by CLAUDE_CODE_SHELL_PREFIX in each wired repo's
# .claude/settings.local.json. Claude Code cannot run commands there without this file.

case $1 in
*"eval "*"pwd -P >|"*)
    # A command of the Bash tool. The first call only proves that the package is there and loads.
    if oxflow-hooks run --shell </dev/null >/dev/null 2>&1; then
        exec oxflow-hooks run --shell "$1"
    fi
    exec "${SHELL:-bash}" -c "$1"
    ;;
esac

# Hooks and MCP servers start through here too, and their output must not change.
exec /bin/sh -c "$1"

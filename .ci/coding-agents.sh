#!/usr/bin/env bash
# Installs the pinned Claude Code and Codex into .tools/, where the host tests look for them.
set -euo pipefail
cd "$(dirname "$0")/.."

claude=2.1.358
codex=0.177.3
prefix="$PWD/.tools/coding-agents"

is_installed() { grep -qs "\"version\": \"$2\"" "$prefix/node_modules/$1/package.json"; }

if ! is_installed @anthropic-ai/claude-code "$claude" || ! is_installed @openai/codex "$codex"; then
    npm install --prefix "$prefix" --no-fund --no-audit --loglevel error "@anthropic-ai/claude-code@$claude" "@openai/codex@$codex"
fi

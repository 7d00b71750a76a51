#!/bin/sh
# Puts SmolLM2-135M-Instruct in .tools/chat-model, for tests/persona/test_real_model.py.
# Needs uv and curl. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=$here/../.tools/chat-model
mkdir -p "$folder/source"

if [ ! -f "$folder/model.gguf" ]; then
    for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
        curl -fsSL --retry 3 -o "$folder/source/$file" \
            "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/$file"
    done
    uv run -q --no-project --with gguf python "$here/to_gguf.py" "$folder/source" "$folder/model.part"
    mv "$folder/model.part" "$folder/model.gguf"
fi
rm -rf "$folder/source"

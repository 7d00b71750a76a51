#!/bin/sh
# Puts a small cross-encoder in .tools/reranker, for the test of `soul recall --rerank`. A second run does nothing.
set -eu
folder=$(cd "$(dirname "$0")/.." && pwd)/.tools/reranker
model=https://huggingface.co/cross-encoder/ms-marco-MiniLM-L6-v2/resolve/main
mkdir -p "$folder"

if [ ! -f "$folder/model.onnx" ]; then
    curl -fsSL --retry 3 -o "$folder/tokenizer.json" "$model/tokenizer.json"
    curl -fsSL --retry 3 -o "$folder/model.part" "$model/onnx/model.onnx"
    mv "$folder/model.part" "$folder/model.onnx"
fi

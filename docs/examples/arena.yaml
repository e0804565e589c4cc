# yaml-language-server: $schema=../../schemas/experiment-definition.schema.json
# Speed against arena size. First: aiglab model synth moe-tiny --quant Q4_0 --out docs/examples/moe-tiny.gguf
# Its experts take 7.5 MiB of slots. For a model of your own, change `model` and the sizes.
id: arena
workload: prompt-ladder:128
runtime: native
model: ./moe-tiny.gguf
max_output_tokens: 64
matrix:
  arena_mb: [1, 2, 4, 8]
  prefetch: [0, 2]
repetitions: 3

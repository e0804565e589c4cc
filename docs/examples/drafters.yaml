# yaml-language-server: $schema=../../schemas/experiment-definition.schema.json
# Context depth by sampling by speculation, on a hybrid model with a draft layer.
# First: aiglab model synth hybrid-tiny --out docs/examples/hybrid-tiny.gguf
# Random weights show what drafting costs. To see what it gains, name a trained qwen35 model.
id: drafters
workload: essay
runtime: native
model: ./hybrid-tiny.gguf
max_output_tokens: 64
variants:
  plain: { spec: 1 }
  layer: { spec: 3, drafter: layer }
  both: { spec: 3, suffix_draft: 2, spec_min_p: 0.5 }
matrix:
  depth: [128, 2048]
  sampling: [greedy, recommended]
repetitions: 3

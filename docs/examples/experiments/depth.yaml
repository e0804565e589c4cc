# yaml-language-server: $schema=../../../schemas/experiment-definition.schema.json
# A sweep of context depth by sampling profile by speculation.
id: depth
workload: essay
runtime: native
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_output_tokens: 64
variants:
  plain: { spec: 1 }
  drafting: { spec: 4, suffix_draft: 2 }
matrix:
  depth: [128, 2048]
  sampling: [greedy, recommended]
repetitions: 3
repetitions_at_depth: { 2048: 2 }

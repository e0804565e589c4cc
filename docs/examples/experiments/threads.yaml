# yaml-language-server: $schema=../../../schemas/experiment-definition.schema.json
# An A/B: does a second thread make the bundled engine decode faster?
id: threads
workload: essay
runtime: native
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_output_tokens: 64
variants:
  one: { threads: 1 }
  two: { threads: 2 }
pairs: 6
metric: decode_tokens_per_s

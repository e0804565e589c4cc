# yaml-language-server: $schema=../../schemas/workload.schema.json
# A workload, for experiments/engine-cli.yaml: only lengths, as the engine makes up its own prompt tokens.
id: lengths
version: 1.0.0
tasks:
  - { id: short, case: short, prompt_tokens: 128, max_output_tokens: 32, fixed_length: true }
  - { id: long, case: long, prompt_tokens: 512, max_output_tokens: 32, fixed_length: true }

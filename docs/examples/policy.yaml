# yaml-language-server: $schema=../../schemas/policy.schema.json
# aiglab verify extracts --policy policy.yaml

# A workload's digest does not cover the flags that it was run with, so each test pins those too.
tests:
  - {
      workload: standard@1.0.0,
      depth: 0,
      context: 768,
      prompt_tokens: 512,
      output_tokens: 128,
      cache: cold,
      min_repetitions: 5,
    }
  - {
      workload: standard@1.0.0,
      depth: 4096,
      context: 4864,
      prompt_tokens: 512,
      output_tokens: 128,
      cache: cold,
      min_repetitions: 3,
    }
  - { workload: quick, depth: 0, max_output_tokens: 96, cache: cold, min_repetitions: 5 }
  - { workload: prompt-ladder, depth: 0, max_output_tokens: 64, cache: cold, min_repetitions: 5 }
  - { workload: automation@2.0.0, depth: 0, max_output_tokens: 256, cache: warm, min_repetitions: 5 }
sampling: greedy
concurrency: 1
warmups: { min: 1 }
# runtimes: [llama-server, ollama@0.24.0]
# weights: [sha256:...]

required_checks: [artifact_hash, serving_requested_artifact, no_reload_during_run]
allow_synthetic: false
allow_dirty_harness: false
allow_incomplete: false
allow_copies: false

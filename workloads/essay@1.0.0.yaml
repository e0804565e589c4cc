id: essay
version: 1.0.0
description: One open prompt with a fixed output length, for sweeps over depth and sampling
# Every request shares the depth, which is then paid for once.
cache: warm
context: 512
max_output_tokens: 128
tasks:
  - id: essay
    prompt: >-
      Write a long essay on how a small harbour town changes when the railway arrives. Describe its work, its trade and
      the daily life of its people, before and after.
    fixed_length: true

id: standard
version: 1.0.0
description: The suite of aiglab bench, which reads 512 tokens after any depth and writes 128, with nothing cached
cache: cold
context: 768
warmups: 1
repetitions: 6
max_output_tokens: 128
tasks:
  # Some servers cannot be told to ignore a stop token, so the prompt asks for far more than the limit.
  - id: story
    prompt_tokens: 512
    prompt: >-
      Now write a long story of at least two thousand words about the town in these notes. Begin with a full chapter
      that describes its streets, its people and its weather, and leave nothing out.
    fixed_length: true

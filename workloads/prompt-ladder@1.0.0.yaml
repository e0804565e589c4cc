id: prompt-ladder
version: 1.0.0
description: Short, medium and long prompts, a repeating answer and a copied one, each reported apart
cache: cold
max_output_tokens: 64
tasks:
  - id: short
    case: short
    prompt_tokens: 128
    prompt: &report Write a long, detailed report on the work that these notes describe.
    fixed_length: true

  - id: medium
    case: medium
    prompt_tokens: 512
    prompt: *report
    fixed_length: true

  - id: long
    case: long
    prompt_tokens: 2048
    prompt: *report
    fixed_length: true

  # The answer repeats itself and ends when the model says so.
  - id: repetitive
    case: repetitive
    prompt: |-
      Write a numbered list from 1 to 8. Every item is the same sentence: "The ferry leaves at noon." Stop after item 8.
    max_output_tokens: 160

  # The answer stands in the prompt, which is where drafting from earlier text gains most.
  - id: copy
    case: copy
    prompt: |-
      Repeat the following text exactly, word for word.

      The lighthouse keeper climbs the stairs at dusk and wipes the salt from every pane. She trims the lamp, winds the
      clockwork that turns the lens, and writes the wind and the tide in her book. When fog comes in from the sea she
      sounds the horn twice a minute until morning. Supplies arrive by boat on the first calm day of each month, together
      with the letters, the newspapers and a tin of tea from her brother in the city.
    fixed_length: true

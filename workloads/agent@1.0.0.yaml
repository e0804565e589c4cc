id: agent
version: 1.0.0
description: Sessions of six turns behind one long system prompt, with tool-sized inserts and pauses, for load tests
cache: cold
context: 6144
max_output_tokens: 48
# Every session opens with the same text, as an agent's instructions and tool descriptions do.
shared_prefix_tokens: 1536
system: >-
  You keep the records of a small town, and the notes above are what you know so far. After each of your answers, a
  search of the archive brings further notes. Say what they add, and what to look up next.
tasks:
  - id: stores
    prompt: Find out what became of the tools that were kept near the mill.
    fixed_length: true
    follow_ups:
      - { insert_tokens: 256, pause_s: 0.3, prompt: These are the search results. Which of them matter? }
      - { insert_tokens: 1024, pause_s: 1, prompt: This is the whole ledger. Who moved the tools last? }
      - { insert_tokens: 64, pause_s: 0.2, prompt: This is the note that you asked for. Does it agree? }
      - { insert_tokens: 512, pause_s: 0.5, prompt: These are the later entries. Is anything missing? }
      - { insert_tokens: 128, pause_s: 2, prompt: That is all there is. Write your report. }

  - id: repairs
    prompt: List the repairs that were made during the storm, and who made them.
    fixed_length: true
    follow_ups:
      - { insert_tokens: 768, pause_s: 1, prompt: This is the day book. Which entries are repairs? }
      - { insert_tokens: 128, pause_s: 0.2, prompt: This is the page that was missing. What does it change? }
      - { insert_tokens: 128, pause_s: 0.3, prompt: These are the receipts. Do they match? }
      - { insert_tokens: 768, pause_s: 2, prompt: This is the second volume. Add what you find there. }
      - { insert_tokens: 192, pause_s: 0.5, prompt: That is all there is. Write the list. }

  - id: deliveries
    prompt: Work out why the deliveries to the market were late.
    fixed_length: true
    follow_ups:
      - { insert_tokens: 64, pause_s: 0.2, prompt: The first search found little. What should the next one be? }
      - { insert_tokens: 384, pause_s: 0.5, prompt: These are the drivers' notes. Which causes do they give? }
      - { insert_tokens: 384, pause_s: 2, prompt: These are the traders' notes. Do they give the same? }
      - { insert_tokens: 1024, pause_s: 1, prompt: This is the council's file. Which cause is the commonest? }
      - { insert_tokens: 128, pause_s: 0.3, prompt: That is all there is. Give your conclusion. }

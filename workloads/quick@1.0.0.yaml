id: quick
version: 1.0.0
description: Six small questions, for a first measurement in seconds
cache: cold
max_output_tokens: 96
tasks:
  - id: capital
    prompt: What is the capital of France? Answer in one sentence.
    check: { contains: Paris }

  - id: lookup
    prompt: |-
      Read this note and answer the question.

      Note: The bakery on Mill Street opens at seven and closes at four. It is shut on Mondays. Its best seller is a rye
      loaf, which is baked twice a day, and on Saturdays it also makes cinnamon buns.

      Question: On which day is the bakery shut? Answer in one sentence.
    check: { contains: Monday, ignore_case: true }

  - id: planets
    prompt: Which planet of the solar system is the largest? Answer in one sentence.
    check: { contains: Jupiter }

  - id: function
    prompt: Write a Python function named add that returns the sum of its two arguments. Give only the code.
    check: { regex: 'def add\(\w+, ?\w+\):[\s\S]*return \w+ ?\+ ?\w+' }

  - id: crates
    prompt: A crate holds 12 bottles. How many bottles are there in 7 crates? Answer in one sentence.
    check: { number: 84 }

  - id: record
    prompt: >-
      The order is for 3 lamps. Describe it as a JSON object with the keys "item" and "quantity". Reply with the JSON
      alone.
    check:
      json:
        fields: { quantity: 3 }

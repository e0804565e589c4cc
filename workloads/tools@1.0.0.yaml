id: tools
version: 1.0.0
description: A tool library's help desk, whose answers need one or more tool calls
# The tools open every prompt, as they would for a real agent, and the runtime may reuse them.
cache: warm
max_output_tokens: 256
max_turns: 6
system: >-
  You answer questions at the desk of a library that lends tools. Look facts up with the functions and never guess them.
  Use the calculator for arithmetic. When you know the answer, give it in one short sentence that ends with the result.
tools:
  - name: find_member
    description: Finds a member by card number, and gives the code of the item that the member has borrowed.
    parameters:
      type: object
      required: [card]
      properties:
        card: { type: integer, description: The number on the member's card }
    results:
      - { arguments: { card: 4172 }, result: { card: 4172, borrowed_item: SAW-3, days_late: 6 } }
      - { arguments: { card: 5809 }, result: { card: 5809, borrowed_item: DRILL-8, days_late: 0 } }

  - name: find_item
    description: Finds an item by its code, and gives its shelf, its deposit and its late fee for each day.
    parameters:
      type: object
      required: [code]
      properties:
        code: { type: string, description: The item's code }
    results:
      - { arguments: { code: SAW-3 }, result: { code: SAW-3, shelf: 27, deposit: 45, late_fee_per_day: 3.5 } }
      - { arguments: { code: DRILL-8 }, result: { code: DRILL-8, shelf: 61, deposit: 85, late_fee_per_day: 2 } }
      - { arguments: { code: LADDER-5 }, result: { code: LADDER-5, shelf: 94, deposit: 38, late_fee_per_day: 4 } }

  - name: calculate
    description: Adds, subtracts, multiplies or divides the numbers a and b.
    builtin: calculator

tasks:
  - id: one-call
    prompt: On which shelf is LADDER-5 kept?
    calls: [{ tool: find_item, arguments: { code: LADDER-5 } }]
    check: { phrase: "94" }

  - id: arithmetic
    prompt: What is 4817 times 263?
    calls: [{ tool: calculate, arguments: { operation: multiply } }]
    check: { number: 1266871 }

  - id: two-items
    prompt: What do the deposits for SAW-3 and LADDER-5 come to together?
    calls:
      - { tool: find_item, arguments: { code: SAW-3 } }
      - { tool: find_item, arguments: { code: LADDER-5 } }
    check: { phrase: "83" }

  - id: chain
    prompt: The member with card 4172 is returning an item late. What is the whole late fee?
    calls:
      - { tool: find_member, arguments: { card: 4172 } }
      - { tool: find_item, arguments: { code: SAW-3 } }
    check: { phrase: "21" }

  - id: no-call
    prompt: Which common tool drives a nail into wood?
    calls: []
    check: { contains: hammer, ignore_case: true }

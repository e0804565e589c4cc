id: automation
version: 2.0.0
description: Back-office requests, each with one right answer in JSON
# The tasks share a system prompt, as they would in a real queue, and the runtime may reuse it.
cache: warm
max_output_tokens: 256
system: |-
  You work in the back office of a shop that sells office furniture. You turn each message into one JSON object for the
  shop's systems. Use exactly the keys that you are asked for. Write amounts as numbers without a currency sign, and dates
  as YYYY-MM-DD. Reply with the JSON object and nothing else.
tasks:
  - id: invoice
    prompt: |-
      Take the details from this invoice.

      Invoice F-20417, issued 3 March 2025, payable by 2 April 2025
      4 desk chairs at 120.00 each
      Delivery 35.50
      Total due 515.50

      Keys: "invoice_id" (text), "due_date", "total" (number).
    check:
      json:
        schema:
          type: object
          additionalProperties: false
          required: [invoice_id, due_date, total]
          properties:
            invoice_id: { type: string }
            due_date: { type: string, format: date }
            total: { type: number }
        fields: { invoice_id: F-20417, due_date: "2025-04-02", total: 515.5 }

  - id: triage
    prompt: |-
      Send this message to the right team: "billing", "delivery" or "repairs".

      "Order 88231 came on time, thank you, but my card was charged for it twice."

      Keys: "team" (text), "order" (number).
    check:
      json:
        schema:
          type: object
          additionalProperties: false
          required: [team, order]
          properties:
            team: { enum: [billing, delivery, repairs] }
            order: { type: integer }
        fields: { team: billing, order: 88231 }

  - id: return-window
    prompt: |-
      Goods may be returned for up to 30 days after delivery. A return that is allowed is refunded in full, less a fee of
      15 if the goods were assembled. A return that is not allowed is refunded 0.

      A customer wants to return a bookcase that cost 140. It was delivered 12 days ago, and has been assembled.

      Keys: "allowed" (true or false), "refund" (number).
    check:
      json:
        schema:
          type: object
          additionalProperties: false
          required: [allowed, refund]
          properties:
            allowed: { type: boolean }
            refund: { type: number }
        fields: { allowed: true, refund: 125 }

  - id: restock
    prompt: |-
      A product must be reordered when its stock is below its minimum.

      LAMP-2: stock 14, minimum 10
      DESK-7: stock 3, minimum 5
      SHELF-1: stock 8, minimum 8
      STOOL-4: stock 0, minimum 6

      Keys: "reorder" (a list of the product codes to reorder, in the order given).
    check:
      json:
        schema:
          type: object
          additionalProperties: false
          required: [reorder]
          properties:
            reorder: { type: array, items: { type: string } }
        fields: { reorder: [DESK-7, STOOL-4] }

  - id: reschedule
    prompt: |-
      Update the delivery from this message.

      "Order 50962 is booked for the morning of 9 June 2025. Nobody will be in that day, so please bring it on the day
      after, in the afternoon."

      Keys: "order" (number), "date", "slot" ("morning" or "afternoon").
    check:
      json:
        schema:
          type: object
          additionalProperties: false
          required: [order, date, slot]
          properties:
            order: { type: integer }
            date: { type: string, format: date }
            slot: { enum: [morning, afternoon] }
        fields: { order: 50962, date: "2025-06-10", slot: afternoon }

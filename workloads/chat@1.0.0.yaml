id: chat
version: 1.0.0
description: Two conversations of four turns, with the cold first token and the warm later ones apart
cache: cold
max_output_tokens: 64
system: You are a friendly assistant. Keep every answer to one or two sentences.
tasks:
  - id: trip
    prompt: >-
      I am planning a week in Lisbon in May with my sister. We will stay in a small flat near the river, and we have no
      car. She likes old churches and tiled houses, and I like markets and long walks. We both get up early, and neither
      of us enjoys crowds. What should we do on our first morning?
    follow_ups:
      - prompt: What should we pack for the weather?
      - prompt: Suggest one dish that we should try.
      - prompt: In which city are we spending the week?
        check: { contains: Lisbon }

  - id: garden
    prompt: >-
      I have just rented a small plot in a shared garden. It gets sun from late morning until evening, the soil is heavy
      clay, and I can only go there twice a week. My dog, who is called Biscuit, always comes along. I have never grown
      anything before. Which vegetable should I start with?
    follow_ups:
      - prompt: How can I make the soil better?
      - prompt: How often does it need water in summer?
      - prompt: What is my dog called?
        check: { contains: Biscuit }

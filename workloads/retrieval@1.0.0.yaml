id: retrieval
version: 1.0.0
description: Questions on a searched handbook, and a fact hidden early, midway and late in a long text
cache: cold
max_output_tokens: 96
# The island is made up, so that no model can know an answer without reading it.
corpus:
  - title: Ferry
    text: |-
      The ferry to Varnholm leaves the mainland at eight and at two, and the crossing takes 55 minutes. In winter only
      the morning boat runs.

      A bicycle travels free. A van must be booked three days ahead, because the deck has room for only four vehicles.

      When the wind is above force seven the ferry stays in port, and tickets hold for the next sailing.
  - title: Lighthouse
    text: |-
      The lighthouse on the north cape was built in 1874 from granite that was cut on the island. Its stair has 132
      steps.

      The lamp has run without a keeper since 1989. The keeper's cottage is now a hostel with nine beds.
  - title: Birds
    text: |-
      Puffins nest on the western cliffs from April to August, and the cliff path is closed in those months.

      The bird station rings about six thousand birds a year. Volunteers are welcome in September, when the nets are
      checked every half hour.
  - title: Shop
    text: |-
      The island's only shop stands beside the chapel. It sells bread, fuel and stamps, and it is closed on Wednesdays.

      Fresh milk arrives on the Friday boat. Orders for medicine must reach the counter by noon on the day before.
  - title: Water and power
    text: |-
      Drinking water is pumped from a well named Greywell, in the middle of the island. In a dry summer it is rationed
      to ninety litres a person each day.

      Two wind turbines supply most of the power. A diesel generator behind the school starts when both stand still.
  - title: School
    text: |-
      The school has one teacher and fourteen pupils. From the age of twelve, children board on the mainland and come
      home at weekends.

      The school hall doubles as the cinema, and a film is shown on the last Saturday of each month.
tasks:
  - id: crossing
    case: search
    retrieve: 3
    prompt: Going by the passages above, how many minutes does the ferry crossing to Varnholm take?
    check: { phrase: "55" }

  - id: built
    case: search
    retrieve: 3
    prompt: Going by the passages above, in which year was the lighthouse built?
    check: { phrase: "1874" }

  - id: closed
    case: search
    retrieve: 3
    prompt: Going by the passages above, on which day of the week is the shop closed?
    check: { contains: Wednesday, ignore_case: true }

  - id: well
    case: search
    retrieve: 3
    prompt: Going by the passages above, what is the name of the well that gives drinking water?
    check: { contains: Greywell, ignore_case: true }

  - id: needle-early
    case: needle
    prompt_tokens: 1024
    needle: { text: The code of the safe is 48213., position: 0.1 }
    prompt: &code What is the code of the safe? Answer in one sentence.
    check: { phrase: "48213" }

  - id: needle-midway
    case: needle
    prompt_tokens: 1024
    needle: { text: The code of the safe is 70596., position: 0.5 }
    prompt: *code
    check: { phrase: "70596" }

  - id: needle-late
    case: needle
    prompt_tokens: 1024
    needle: { text: The code of the safe is 31864., position: 0.9 }
    prompt: *code
    check: { phrase: "31864" }

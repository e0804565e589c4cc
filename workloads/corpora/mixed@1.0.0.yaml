# The text that `aiglab quality` scores by default. A language model wrote all of it for this purpose, so it is in no
# older model's training data, and its people, places and programs are invented. A released version never changes.
# The four kinds take turns, so that the first few documents are a fair sample too.
id: mixed
version: 1.0.0
documents:
  - id: ferry
    kind: prose
    text: |-
      The last ferry had gone by the time Odile reached the slip, and the man in the ticket hut was already counting coins into paper rolls. He did not look up. There would be another at ten past six, he said, weather permitting, and the weather had not been permitting much lately.

      She put down the cello and sat on the bollard beside it. Across the sound the island showed three lights, one of which was her brother's kitchen. He would have laid two places, and would now be standing at the window with a dishcloth, working out how to be gracious about it. They had not spoken since the sale of the orchard, unless you counted the solicitor, and she had rehearsed her first sentence all the way from the junction. It would not keep until morning. Such things went stale, like bread, and had to be made again from the beginning.

      "Is there anywhere to stay?"

      "There was," said the man. He twisted the end of a roll and stood it with the others. "My sister-in-law has a room over the net store. It smells of tar, and she'll want to know your business." He considered the case for the first time. "Does that get wet?"

      "It mustn't."

      "Then you'd better carry it, and I'll carry the bag."

      They went up between shuttered houses, he a little ahead, and the rain began just as he found the key.
  - id: python-intervals
    kind: code
    text: |-
      """Find the free periods in a room's calendar."""
      from dataclasses import dataclass
      from datetime import datetime, timedelta


      @dataclass(frozen=True, order=True)
      class Booking:
          start: datetime
          end: datetime
          owner: str = ""

          def __post_init__(self):
              if self.end <= self.start:
                  raise ValueError(f"booking of {self.owner!r} ends before it starts")


      def free_periods(bookings, opens, closes, shortest=timedelta(minutes=15)):
          """Yield (start, end) for each gap that is long enough to be useful."""
          cursor = opens
          for booking in sorted(bookings):
              if booking.end <= cursor:
                  continue
              if booking.start >= closes:
                  break
              if booking.start - cursor >= shortest:
                  yield cursor, booking.start
              cursor = booking.end
          if closes - cursor >= shortest:
              yield cursor, closes


      def busiest_owner(bookings):
          hours = {}
          for booking in bookings:
              length = (booking.end - booking.start).total_seconds() / 3600
              hours[booking.owner] = hours.get(booking.owner, 0.0) + length
          return max(hours, key=hours.get, default=None)
  - id: german
    kind: languages
    text: |-
      Seit dem Frühjahr fährt in der Gemeinde Oberlauten kein Linienbus mehr nach festem Plan. Wer in die Kreisstadt möchte, meldet seine Fahrt spätestens eine Stunde vorher telefonisch an und wird dann an der nächsten Haltestelle abgeholt. Der Gemeinderat hatte sich davon vor allem geringere Kosten versprochen, denn die großen Busse waren außerhalb der Schulzeiten fast leer unterwegs.

      Nach einem halben Jahr fällt die Bilanz gemischt aus. Die Zahl der Fahrgäste ist zwar um ein Drittel gestiegen, doch gerade ältere Menschen klagen darüber, dass sie beim Arzt nie wissen, wann sie fertig sein werden, und deshalb die Rückfahrt nicht bestellen können. Außerdem fehlen Fahrer. Die Verwaltung prüft nun, ob an Markttagen wieder zwei feste Verbindungen angeboten werden sollen. Entschieden wird darüber voraussichtlich im November, wenn der Haushalt für das kommende Jahr beraten wird.
  - id: bread
    kind: chat
    messages:
      - role: user
        content: My bread keeps coming out dense, with a gummy line along the bottom. I use 500 g flour, 300 g water and a teaspoon of dried yeast, and let it rise for an hour. What am I doing wrong?
      - role: assistant
        content: |-
          The recipe is fine. A dense loaf with a gummy stripe almost always means that the dough went into the oven too early, or was cut too soon.

          1. **Go by size, not by the clock.** In a cool kitchen, one teaspoon of yeast can need two hours or more. Put the dough in a straight-sided jar, mark the level, and wait until it has doubled.
          2. **Let it rise again after shaping.** Press it gently with a floured finger. If the dent springs straight back, give it another fifteen minutes; if it fills in slowly, it is ready.
          3. **Heat the oven properly.** Give it half an hour at 230 °C with the tray inside, so that the base sets quickly.
          4. **Let it cool.** The crumb is still firming up for about an hour after baking, and a knife will squash it into paste.

          If nothing has changed after that, test the yeast: stir a little into warm water with a pinch of sugar. It should foam within ten minutes.
  - id: lakes
    kind: prose
    text: |-
      Most liquids grow steadily denser as they cool, but fresh water is densest at about four degrees Celsius, and the life of a temperate lake is arranged around that oddity. In summer the sun warms a surface layer a few metres thick, which floats on the cold water beneath and hardly mixes with it. Algae flourish above; their remains sink, and the bacteria that consume them slowly use up the oxygen below. By August a trout may find the top of the lake too warm and the bottom unbreathable, and be confined to a narrow band between the two.

      Autumn undoes the arrangement. As the surface cools, the difference in density shrinks until an ordinary gale can stir the whole basin, carrying oxygen down and phosphate up. Anglers know the week by the colour and smell of the water. Further cooling makes the surface lighter again, so ice forms on top while the depths stay just above freezing.

      Where winters have become milder, some deep lakes now fail to turn over for several years in succession. The consequences are slow to appear and slower to reverse, since sediment without oxygen releases nutrients that had been locked away for decades.
  - id: typescript-retry
    kind: code
    text: |-
      export interface RetryOptions {
        attempts?: number;
        baseDelayMs?: number;
        signal?: AbortSignal;
      }

      const RETRYABLE = new Set([408, 429, 502, 503, 504]);

      function delayFor(response: Response | undefined, attempt: number, base: number): number {
        const header = Number(response?.headers.get('retry-after'));
        if (Number.isFinite(header) && header > 0) return header * 1000;
        // Jitter keeps many clients from coming back at the same moment.
        return Math.random() * base * 2 ** attempt;
      }

      export async function fetchInvoice(id: string, options: RetryOptions = {}): Promise<Invoice> {
        const { attempts = 4, baseDelayMs = 250, signal } = options;
        let response: Response | undefined;
        for (let attempt = 0; attempt < attempts; attempt++) {
          response = await fetch(`/api/invoices/${encodeURIComponent(id)}`, { signal });
          if (response.ok) return (await response.json()) as Invoice;
          if (!RETRYABLE.has(response.status)) break;
          await new Promise((resolve) => setTimeout(resolve, delayFor(response, attempt, baseDelayMs)));
        }
        throw new Error(`Invoice ${id} could not be loaded (status ${response?.status}).`);
      }
  - id: chinese
    kind: languages
    text: |-
      老街拐角有一家修伞的铺子，门面只有两米宽。店主今年七十多岁，每天早上八点开门，先烧一壶水，再把工具一件一件摆到桌上。如今一把新伞不过二三十元，坏了多半直接扔掉，来修伞的人自然越来越少。可他说，愿意拿来修的伞，往往都有一段来历：有的是母亲留下的，有的是第一次领工资时买的。

      去年秋天，附近的小学请他去讲了一堂劳动课。孩子们第一次知道，一把伞竟然有几十个零件。从那以后，每到周末，总有几个学生蹲在门口看他干活。
  - id: tanks
    kind: chat
    messages:
      - role: user
        content: A tank holds 840 litres. One pipe fills it in 35 minutes, and a drain empties it in 60. The tank is a quarter full and both are open. How long until it is full? Show your steps.
      - role: assistant
        content: |-
          First turn each time into a rate.

          - The pipe adds 840 / 35 = 24 litres a minute.
          - The drain removes 840 / 60 = 14 litres a minute.

          With both open, the tank gains 24 - 14 = 10 litres a minute.

          It starts with 840 / 4 = 210 litres, so it still needs 840 - 210 = 630 litres.

          At 10 litres a minute, that takes 630 / 10 = **63 minutes**.

          As a check: in 63 minutes the pipe delivers 63 × 24 = 1,512 litres and the drain takes 63 × 14 = 882. Then 210 + 1,512 - 882 = 840, which is exactly a full tank. This assumes that the drain runs at a constant rate; a real one would run faster as the water gets deeper.
  - id: council
    kind: prose
    text: |-
      Harrowfield's covered market will close for fourteen months from January, after surveyors found that corrosion in its iron roof was far more advanced than a report in 2019 had suggested. Councillors voted by 23 to 9 on Tuesday night to borrow £6.4 million for the repairs, rejecting a cheaper plan that would have replaced the glazing with steel sheet.

      The 58 traders have been offered cabins in the cattle market car park at half their present rent. Several said that the site was too far from the bus station. "People buy fish on their way to somewhere else," said Maureen Okafor, whose family has had a stall for three generations. "Nobody is on their way to anywhere down there."

      The council's director of finance acknowledged that the loan would add about £410,000 a year to a budget that is already forecast to be in deficit, but said that an application for a heritage grant, to be decided in March, could cover up to two fifths of the cost. Opposition members called for an independent inquiry into why the earlier survey was carried out from the ground, with binoculars. A spokesman for the firm concerned declined to comment.
  - id: c-ring
    kind: code
    text: |-
      #include <stddef.h>
      #include <stdint.h>
      #include <string.h>

      #define RING_SIZE 1024u /* must be a power of two */

      struct ring {
          uint8_t data[RING_SIZE];
          uint32_t head; /* bytes ever written */
          uint32_t tail; /* bytes ever read */
      };

      static inline size_t ring_used(const struct ring *r)
      {
          return r->head - r->tail; /* correct even after the counters wrap */
      }

      size_t ring_write(struct ring *r, const uint8_t *src, size_t len)
      {
          size_t room = RING_SIZE - ring_used(r);
          size_t at = r->head & (RING_SIZE - 1);
          size_t first;

          if (len > room)
              len = room;
          first = len < RING_SIZE - at ? len : RING_SIZE - at;
          memcpy(r->data + at, src, first);
          memcpy(r->data, src + first, len - first);
          r->head += (uint32_t)len;
          return len;
      }

      int ring_peek(const struct ring *r)
      {
          return ring_used(r) ? r->data[r->tail & (RING_SIZE - 1)] : -1;
      }
  - id: spanish
    kind: languages
    text: |-
      Mi abuela nunca apuntó una receta. Decía que las cantidades dependían del día, de la harina y del humor de quien cocinaba, y que un papel solo servía para echarle la culpa. Cuando empezó a fallarle la memoria, mis primas y yo decidimos pasar un verano en su casa con una báscula escondida debajo de la mesa. Cada vez que ella tomaba un puñado de algo, una de nosotras la distraía y otra lo pesaba a toda prisa.

      Así llenamos un cuaderno entero. Sin embargo, al volver a la ciudad descubrimos que ningún plato sabía igual. Probamos con otro aceite, con otra cazuela, incluso con agua traída del pueblo. Tardamos años en comprender que ella se había dado cuenta desde el primer día, y que añadía lo que faltaba en cuanto salíamos de la cocina a comparar nuestras notas.
  - id: landlord
    kind: chat
    messages:
      - role: user
        content: Write a short email to my landlord. The boiler has been broken for nine days.
      - role: assistant
        content: Of course. Have you reported it already, and how firm would you like to sound?
      - role: user
        content: Twice by phone, on the 3rd and the 7th. Firm but polite, I want to renew the lease in spring. We have a baby.
      - role: assistant
        content: |-
          Subject: Boiler repair needed by Friday

          Dear [name],

          I am writing to follow up my calls of the 3rd and the 7th. The boiler at [address] has now been out of order for nine days, and we have had no heating or hot water in that time. With a baby in the flat, we cannot manage like this much longer.

          Could you please confirm by tomorrow evening when an engineer will come? Someone can be at home at any time this week. If the repair cannot be made by Friday, I would ask you to provide electric heaters in the meantime, or to agree that I may arrange the work myself and send you the invoice.

          We have been very happy here, and I am sure that this can be settled quickly.

          Kind regards,
          [your name]
  - id: salt-road
    kind: prose
    text: |-
      The Varn Salt Road was a trade route of about 310 kilometres that linked the brine springs of Ketteral with the river port of Ansmouth. It is first mentioned in a toll register of 1274, although finds of pottery indicate that parts of it were in use several centuries earlier. At its height in the late fifteenth century, some 9,000 cartloads passed along it each year.

      Carriers were organised in sworn companies, each of which held the right to a single stage and was obliged to unload at its end. The system was slow and much complained of, but it spread the profits among the towns along the way, and these resisted every attempt at reform. Return cargoes consisted mainly of dried fish, cloth and, increasingly, firewood, as the forests around the boiling houses were exhausted.

      The decline of the road is traditionally attributed to the war of 1618–1648. More recent scholarship places it earlier, and stresses competition from sea salt, which was coarser but cost a third as much. The last company was dissolved in 1791. Two bridges and a weighing house survive, and the northern section has been a long-distance footpath since 1987.
  - id: sql-cohorts
    kind: code
    text: |-
      -- Share of each month's new customers who ordered again within 90 days.
      WITH first_orders AS (
          SELECT customer_id, MIN(placed_at) AS first_at
          FROM orders
          WHERE status <> 'cancelled'
          GROUP BY customer_id
      ),
      returned AS (
          SELECT DISTINCT f.customer_id
          FROM first_orders AS f
          JOIN orders AS o
            ON o.customer_id = f.customer_id
           AND o.placed_at > f.first_at
           AND o.placed_at <= f.first_at + INTERVAL '90 days'
          WHERE o.status <> 'cancelled'
      )
      SELECT DATE_TRUNC('month', f.first_at)::date AS cohort,
             COUNT(*) AS customers,
             COUNT(r.customer_id) AS came_back,
             ROUND(100.0 * COUNT(r.customer_id) / COUNT(*), 1) AS percent
      FROM first_orders AS f
      LEFT JOIN returned AS r USING (customer_id)
      WHERE f.first_at < NOW() - INTERVAL '90 days'
      GROUP BY 1
      HAVING COUNT(*) >= 20
      ORDER BY cohort DESC;

      CREATE INDEX IF NOT EXISTS orders_customer_time
          ON orders (customer_id, placed_at)
          WHERE status <> 'cancelled';
  - id: russian
    kind: languages
    text: |-
      Метеостанция стоит на перевале уже шестьдесят лет. Каждые три часа, днём и ночью, дежурный выходит на площадку, записывает температуру, измеряет высоту снега и оценивает облачность. Автоматические датчики здесь тоже есть, но зимой они покрываются льдом и начинают ошибаться, поэтому без человека пока не обойтись.

      Продукты привозят два раза в год. По словам начальницы станции, труднее всего привыкнуть не к холоду, а к тому, что все истории у товарищей заканчиваются уже к декабрю. Тогда начинают читать вслух.
  - id: mutable-default
    kind: chat
    messages:
      - role: user
        content: |-
          Why does the second call print both names?

          def invite(name, guests=[]):
              guests.append(name)
              return guests

          print(invite("Ana"))
          print(invite("Bo"))
      - role: assistant
        content: |-
          Python evaluates a default value once, when the `def` statement runs, and not at each call. Both calls therefore append to the very same list, which lives on in `invite.__defaults__`.

          The usual fix is to use `None` as a marker and make the list inside:

          ```python
          def invite(name, guests=None):
              if guests is None:
                  guests = []
              guests.append(name)
              return guests
          ```

          Now the calls print `['Ana']` and `['Bo']`. Avoid the shorter `guests = guests or []`, because it would also replace an empty list that a caller passed in on purpose.

          If you don't need to change the caller's list at all, `return [*guests, name]` with a default of `()` is simpler still. The same trap applies to dictionaries, sets, and calls such as `datetime.now()`.
  - id: hire-terms
    kind: prose
    text: |-
      7. Loss and damage

      7.1 The Equipment is at the Hirer's risk from the time of delivery until it is collected by the Owner or returned to the Owner's premises, whether or not the Hire Period has expired.

      7.2 The Hirer shall notify the Owner in writing within two (2) working days of any loss, theft or damage, and shall not attempt any repair without the Owner's prior consent. In the case of theft, the Hirer shall also report the matter to the police and supply the reference number.

      7.3 Subject to clause 7.4, the Hirer shall pay the lesser of (a) the reasonable cost of repair and (b) the cost of replacing the Equipment with an item of similar age and condition, together with hire charges at two thirds of the daily rate until payment is received, up to a maximum of thirty days.

      7.4 The Hirer is not liable for fair wear and tear, or for any defect which existed at delivery and which could not have been discovered by reasonable inspection.

      7.5 Nothing in this Agreement limits either party's liability for death or personal injury caused by negligence, or affects the statutory rights of a Hirer who deals as a consumer.
  - id: rust-duration
    kind: code
    text: |-
      use std::time::Duration;

      #[derive(Debug, PartialEq)]
      pub enum ParseError {
          Empty,
          MissingUnit,
          UnknownUnit(char),
          Overflow,
      }

      /// Parses strings such as "1h30m" or "45s".
      pub fn parse_duration(input: &str) -> Result<Duration, ParseError> {
          let mut total: u64 = 0;
          let mut number: Option<u64> = None;
          for c in input.trim().chars() {
              if let Some(digit) = c.to_digit(10) {
                  let shifted = number.unwrap_or(0).checked_mul(10);
                  number = Some(shifted.and_then(|n| n.checked_add(digit.into())).ok_or(ParseError::Overflow)?);
                  continue;
              }
              let scale = match c {
                  'h' => 3600,
                  'm' => 60,
                  's' => 1,
                  other => return Err(ParseError::UnknownUnit(other)),
              };
              let value = number.take().ok_or(ParseError::Empty)?;
              total = total.saturating_add(value.saturating_mul(scale));
          }
          match number {
              Some(_) => Err(ParseError::MissingUnit),
              None => Ok(Duration::from_secs(total)),
          }
      }
  - id: french
    kind: languages
    text: |-
      On reproche souvent aux cartes anciennes leurs erreurs, comme si leurs auteurs avaient cherché à faire la même chose que nous et n'y étaient pas parvenus. C'est oublier qu'une carte répond toujours à une question. Le marin voulait savoir quel cap tenir, le percepteur à qui appartenait tel champ, le pèlerin combien de jours le séparaient du prochain abri. Aucun d'eux n'aurait su que faire d'une image exacte de la côte vue du ciel.

      Nos plans de métro ne procèdent pas autrement : ils déforment les distances, redressent les courbes et effacent presque toute la ville, et c'est précisément pour cela qu'ils sont utiles. L'exposition qui s'ouvre samedi à la bibliothèque municipale réunit une soixantaine de documents, dont plusieurs n'avaient jamais quitté les réserves. L'entrée est gratuite, mais il est conseillé de réserver pour les visites commentées.
  - id: extract-order
    kind: chat
    messages:
      - role: system
        content: You turn customers' messages into JSON for the order system. Add a short note on anything that is unclear.
      - role: user
        content: Hi, it's Priya Raman from the Willow Cafe. Can we get 12 kg of the house espresso, 3 kg decaf (ground for filter), and a couple of boxes of the 8 oz cups for Thursday? Back door please, before 7.30.
      - role: assistant
        content: |-
          ```json
          {
            "customer": { "business": "Willow Cafe", "contact": "Priya Raman" },
            "items": [
              { "product": "house espresso", "quantity": 12, "unit": "kg", "grind": null },
              { "product": "decaf", "quantity": 3, "unit": "kg", "grind": "filter" },
              { "product": "8 oz cups", "quantity": 2, "unit": "box" }
            ],
            "delivery": { "day": "Thursday", "before": "07:30", "instructions": "Use the back door" }
          }
          ```

          Note: I read "a couple of boxes" as two. The message does not say whether the espresso should be whole beans, or whether lids are wanted with the cups, and it gives no date for Thursday, so please confirm these before dispatch.
  - id: proof
    kind: prose
    text: |-
      Claim. Among any $n + 1$ distinct integers chosen from $\{1, 2, \dots, 2n\}$, there are two of which one divides the other.

      Proof. Write each chosen number in the form $2^k m$, where $k \ge 0$ and $m$ is odd. The odd part $m$ lies in $\{1, 3, \dots, 2n - 1\}$, a set with only $n$ elements. Since we have $n + 1$ numbers, two of them, say $a = 2^i m$ and $b = 2^j m$, must share it. They are distinct, so we may assume that $i < j$, and then $b / a = 2^{j - i}$ is an integer. $\square$

      The bound cannot be improved: the $n$ numbers $n + 1, \dots, 2n$ contain no such pair, because twice the smallest already exceeds the largest. Students who meet this problem for the first time usually try induction, which can be made to work but is surprisingly awkward. The difficulty lies entirely in choosing the boxes. Once we decide to sort the numbers into the chains $m, 2m, 4m, \dots$, nothing is left to do, and the same idea proves a far more general theorem on partially ordered sets, which we take up in the next section.
  - id: shell-backup
    kind: code
    text: |-
      #!/usr/bin/env bash
      # Keeps a week of nightly snapshots. Unchanged files are hard links, and cost no space.
      set -euo pipefail

      source_dir=${1:?usage: snapshot SOURCE TARGET}
      target_dir=${2:?usage: snapshot SOURCE TARGET}
      keep=${KEEP:-7}
      stamp=$(date -u +%Y-%m-%dT%H%M%SZ)

      log() { printf '%s %s\n' "$(date -u +%T)" "$*" >&2; }

      if [[ ! -d $source_dir ]]; then
        log "no such directory: $source_dir"
        exit 2
      fi

      mkdir -p "$target_dir"
      args=(--archive --exclude '*.tmp' --exclude '.cache/')
      if [[ -e $target_dir/latest ]]; then
        args+=(--link-dest "$(realpath "$target_dir/latest")")
      fi

      rsync "${args[@]}" "$source_dir/" "$target_dir/$stamp.partial"
      mv "$target_dir/$stamp.partial" "$target_dir/$stamp"
      ln -sfn "$stamp" "$target_dir/latest"

      count=$(find "$target_dir" -maxdepth 1 -type d -name '*Z' | wc -l)
      if (( count > keep )); then
        log "$((count - keep)) old snapshots can be pruned"
      fi
  - id: japanese
    kind: languages
    text: |-
      駅前の小さな図書館では、この春から本だけでなく野菜の種も貸し出している。利用者は好きな種を持ち帰って育て、秋に実った分から少しだけ種を返す仕組みだ。うまく育たなかった場合は、返さなくてもかまわない。

      担当者によると、始めたきっかけは、地元で昔から作られてきたナスを育てる農家が一軒だけになったことだという。最初は三十人ほどを見込んでいたが、申し込みは二百人を超えた。最近では、カウンターで育て方を教え合う人の姿もよく見られる。
  - id: summary
    kind: chat
    messages:
      - role: user
        content: |-
          Summarise these notes for someone who missed the meeting.

          release slips to 14th, payment tests still flaky. Tomas thinks it's the shared test db, will split it by Weds. support says 40 tickets re password reset mail going to spam - Ines to check DNS records. agreed NOT to do dark mode this quarter. need volunteer for on-call over the holiday, nobody yet
      - role: assistant
        content: |-
          The main news is that the release has moved to the 14th, because the payment tests still fail intermittently.

          **Decided**
          - Dark mode will not be built this quarter.

          **Actions**
          - Tomas suspects that the shared test database is causing the failures, and will split it by Wednesday.
          - Ines will check the DNS records, since password reset emails are landing in spam. Support has had about 40 tickets on this. No deadline was noted.

          **Still open**
          - Nobody has volunteered to be on call over the holiday. If you could cover some or all of it, let the team know.
  - id: forum-bike
    kind: prose
    text: |-
      Update for anyone who finds this thread later: it was NOT the bottom bracket. I'd replaced that (twice, don't ask), swapped pedals with my partner's bike, greased the seatpost, and torqued every chainring bolt, and the stupid click was still there, once per revolution, only uphill, only on the right side. Guy at the shop rode it round the block and couldn't hear a thing, obviously.

      Then on Sunday I went out in different shoes and... silence. Total bliss for 40 km. Got home, looked at the old pair, and the plastic tip of the right lace has been tapping the crank arm this whole time. Three months! I have spent roughly the price of a decent wheelset on a shoelace.

      So, lessons learned, in order of how much they hurt: change one thing at a time, start with whatever's free, and don't trust your ears about where a noise is coming from, because a hollow frame carries sound all over the place. Thanks to everyone who chipped in, esp. whoever said "check it's not you" back on page 1. I thought you were being rude. Anyway, I have two barely used bottom brackets if anybody wants one, just pay postage.
  - id: go-workers
    kind: code
    text: |-
      package thumbs

      import (
          "context"
          "fmt"
          "sync"
      )

      // Result reports what happened to one image.
      type Result struct {
          Path string
          Err  error
      }

      // ResizeAll resizes the images with at most n running at once.
      // The results are in the order of paths.
      func ResizeAll(ctx context.Context, paths []string, n int) []Result {
          results := make([]Result, len(paths))
          slots := make(chan struct{}, n)
          var wg sync.WaitGroup

          for i, path := range paths {
              results[i].Path = path
              select {
              case slots <- struct{}{}:
              case <-ctx.Done():
                  results[i].Err = ctx.Err()
                  continue
              }
              wg.Add(1)
              go func(r *Result) {
                  defer wg.Done()
                  defer func() { <-slots }()
                  if err := resize(ctx, r.Path, 320, 240); err != nil {
                      r.Err = fmt.Errorf("resize %s: %w", r.Path, err)
                  }
              }(&results[i])
          }
          wg.Wait()
          return results
      }
  - id: portuguese
    kind: languages
    text: |-
      Quem mora em apartamento e quer começar uma horta costuma errar pelo excesso de cuidado. A maior parte das plantas que morrem na varanda não morre de sede, e sim afogada. Antes de regar, enfie o dedo na terra: se ainda estiver úmida a dois centímetros de profundidade, espere mais um dia. Os vasos precisam ter furos, e a água que sobra no pratinho deve ser jogada fora, até porque atrai mosquitos.

      O segundo ponto é a luz. Manjericão, alecrim e tomate pedem pelo menos cinco horas de sol direto, enquanto a hortelã e a salsinha se contentam com menos. Vale a pena observar a varanda durante um fim de semana inteiro antes de comprar as mudas. Por fim, colha sempre. Quanto mais se cortam as pontas, mais a planta se ramifica, e um pé que ninguém usa logo floresce e perde o sabor.
  - id: false-premise
    kind: chat
    messages:
      - role: user
        content: Since summer happens when the Earth is closest to the Sun, why is it winter in Australia in July?
      - role: assistant
        content: |-
          You have spotted exactly the thing that shows the first part to be wrong. Distance is not what makes the seasons. In fact the Earth is closest to the Sun in early January, and the difference over the year is only about three percent.

          The cause is the tilt of the Earth's axis, roughly 23.4 degrees, which points the same way in space all year round. In July the northern half leans towards the Sun and the southern half leans away. For Australia that has two effects: the Sun stays lower in the sky, so its light is spread over more ground, and the days are shorter, so there is less time to warm up. Six months later the positions are reversed.

          You can see the first effect with a torch. Shine it straight down at a table and you get a small, bright circle. Tilt it, and the same light makes a long, dim oval.
  - id: trial-abstract
    kind: prose
    text: |-
      Background: Missed outpatient appointments delay care and waste clinical time. Text reminders reduce them, but little is known about whether the wording matters.

      Methods: We randomly assigned 8,412 adults with a first appointment at one of five physiotherapy clinics to a standard reminder, or to one that named the therapist and asked for a one-word reply. The primary outcome was non-attendance without notice. Staff who recorded attendance were unaware of the allocation, and the analysis was by intention to treat.

      Results: Non-attendance was 11.8% with the standard message and 9.1% with the personalised one (risk difference 2.7 percentage points, 95% confidence interval 1.4 to 4.0). Most of the difference was explained by earlier cancellations, of which 62% were refilled from the waiting list. The effect did not vary detectably with age or sex. It was smaller among patients who needed an interpreter, although this subgroup was not specified in advance.

      Conclusions: A small change of wording, at no additional cost, freed about one appointment in forty. Whether the benefit persists once patients have grown used to such messages remains to be established.
  - id: html-form
    kind: code
    text: |-
      <form class="signup" action="/allotments/waiting-list" method="post">
        <fieldset>
          <legend>Join the waiting list</legend>
          <label for="email">Email address</label>
          <input id="email" name="email" type="email" autocomplete="email" required aria-describedby="email-hint">
          <p id="email-hint" class="hint">We write once a year to ask whether you are still interested.</p>
          <label for="size">Size of plot</label>
          <select id="size" name="size">
            <option value="half" selected>Half (125 m²)</option>
            <option value="full">Full (250 m²)</option>
          </select>
        </fieldset>
        <button type="submit">Add my name</button>
      </form>

      <style>
        .signup { max-width: 28rem; margin: 2rem auto; }
        .signup fieldset { display: grid; gap: 0.5rem; border: 1px solid #c8d0c4; border-radius: 6px; }
        .signup .hint { margin: 0; font-size: 0.875rem; color: #55604f; }
        .signup input:focus-visible { outline: 3px solid #2f7d32; outline-offset: 2px; }
        @media (max-width: 480px) {
          .signup button { width: 100%; }
        }
      </style>
  - id: arabic
    kind: languages
    text: |-
      في القرية التي نشأت فيها كان الماء يوزع على البساتين بالساعات لا بالكميات. لكل عائلة نصيب معروف ورثته عن أجدادها، وكان رجل كبير في السن يحفظ الجدول كله دون أن يكتب منه حرفا واحدا. فإذا جاء دورنا في الليل، أيقظني أبي لأحمل له المصباح، ومشينا معا على طول الساقية نفتح السدود الصغيرة ونغلقها.

      اليوم حلت المضخات محل ذلك النظام، وصار كل واحد يسقي متى شاء. زاد المحصول في السنوات الأولى، ثم بدأ مستوى الآبار ينخفض، وعاد الناس يسألون عن الجدول القديم.
  - id: translate
    kind: chat
    messages:
      - role: user
        content: How do I tell a hotel in Italy that we'll arrive after 11 pm, and ask whether we can still check in and park? I'd like to understand what I'm sending.
      - role: assistant
        content: |-
          You could write:

          > Buongiorno, abbiamo una prenotazione per stasera a nome [surname]. Purtroppo arriveremo dopo le 23. Sarà ancora possibile fare il check-in e lasciare la macchina nel vostro parcheggio? Grazie mille.

          Here is what each part means:

          - *Abbiamo una prenotazione per stasera a nome...* is "We have a booking for this evening in the name of..."
          - *Purtroppo arriveremo dopo le 23* is "Unfortunately we will arrive after 11 pm." Italians normally use the 24-hour clock in writing.
          - *Sarà ancora possibile...* is "Will it still be possible...", a polite way to ask.
          - *Lasciare la macchina nel vostro parcheggio* is "to leave the car in your car park."

          If the reply mentions a *codice* or a *cassetta delle chiavi*, they are giving you a door code or pointing you to a key box.
  - id: repair-essay
    kind: prose
    text: |-
      We give prizes for building things and almost none for keeping them going, and it is worth asking why. Part of the answer is that maintenance, done well, produces no event. The bridge that does not fall and the epidemic that does not spread look exactly like luck, and the person responsible can point only to an absence. Worse, her budget is the easiest to cut, because the first year of neglect really is free. So is the second. The bill arrives under a successor, who is then admired for handling the crisis.

      It is tempting to conclude that we need only be more grateful. I doubt that gratitude would survive a difficult spending round. What has worked, where anything has, is bookkeeping: obliging an institution to record the decay of what it owns as a cost in the year when it happens, so that doing nothing stops appearing to be thrift. This is a dull remedy, and it can be abused, since some things ought to be allowed to wear out. But it at least forces the choice into the open, where someone has to put a name to it.
  - id: java-test
    kind: code
    text: |-
      package org.example.library;

      import static org.junit.jupiter.api.Assertions.assertEquals;
      import static org.junit.jupiter.api.Assertions.assertThrows;

      import java.math.BigDecimal;
      import java.time.LocalDate;
      import org.junit.jupiter.api.Test;

      class LateFeeTest {
          private final LateFee fee = new LateFee(new BigDecimal("0.20"), new BigDecimal("5.00"));
          private final LocalDate due = LocalDate.of(2024, 2, 27);

          @Test
          void nothingIsOwedOnTheDueDate() {
              assertEquals(new BigDecimal("0.00"), fee.owed(due, due));
          }

          @Test
          void leapDayCounts() {
              assertEquals(new BigDecimal("0.60"), fee.owed(due, LocalDate.of(2024, 3, 1)));
          }

          @Test
          void feeStopsAtTheCap() {
              assertEquals(new BigDecimal("5.00"), fee.owed(due, due.plusYears(1)));
          }

          @Test
          void missingReturnDateIsRejected() {
              assertThrows(NullPointerException.class, () -> fee.owed(due, null));
          }
      }
  - id: hindi
    kind: languages
    text: |-
      हमारे मोहल्ले में हर रविवार को पुरानी किताबों का बाज़ार लगता है। दुकानदार सुबह से ही सड़क के किनारे चादर बिछाकर बैठ जाते हैं। ज़्यादातर ग्राहक छात्र होते हैं, जो परीक्षा की किताबें आधे दाम पर खरीदते हैं और अगले साल यहीं बेच जाते हैं। पिछले हफ़्ते मुझे एक उपन्यास के भीतर चालीस साल पुराना रेल का टिकट मिला।
  - id: story
    kind: chat
    messages:
      - role: user
        content: Tell me a very short bedtime story about a snail who wants to deliver the post. My daughter is four.
      - role: assistant
        content: |-
          Once there was a snail called Pim, who wanted more than anything to deliver the post.

          "You're too slow," said the swallow, who carried all the letters in the garden. But she was a kind swallow, so she gave him one small envelope. "This is for Hedgehog. There's no hurry. He has just gone to sleep for the winter."

          Pim set off. He went past the watering can while the leaves came down. He had a long nap under a flowerpot while the snow fell. He went round the pond while the first green shoots came up. And on the very morning that Hedgehog opened his eyes, there was Pim at the door.

          The letter said, "Good morning! We missed you."

          "Why," said Hedgehog, "it came at exactly the right time."

          Pim was so proud that he curled up in his shell and fell fast asleep. And now it's your turn. Goodnight.
  - id: manual-pump
    kind: prose
    text: |-
      Descaling the machine

      Descale every three months, or when the amber light flashes twice at start-up. In areas with hard water, do so monthly. Use only citric or lactic acid: vinegar damages the seals and will void the warranty. The procedure takes about 25 minutes and should not be interrupted.

      1. Switch the machine off and allow it to cool. Remove the filter cartridge from the tank.
      2. Dissolve 30 g of descaler in one litre of lukewarm water, and pour the solution into the tank.
      3. Place a container of at least 1.5 litres under both the outlet and the steam wand.
      4. Hold down the two cup buttons for five seconds. The pump will run in short bursts, with pauses of up to a minute. This is normal.
      5. When the light turns white, rinse the tank, fill it to the MAX line and press either button.

      CAUTION: The liquid that comes out is hot and may stain stone worktops. If no water flows in step 4, air has probably entered the pump. Open the steam valve, wait until a steady stream appears, and close it again. Should the fault persist, unplug the appliance and contact an authorised service centre.
  - id: diff-config
    kind: code
    text: |-
      diff --git a/deploy/worker.yaml b/deploy/worker.yaml
      --- a/deploy/worker.yaml
      +++ b/deploy/worker.yaml
      @@ -6,22 +6,29 @@ metadata:
       spec:
      -  replicas: 2
      +  replicas: 3
         selector:
           matchLabels:
             app: report-worker
         template:
           metadata:
             labels:
               app: report-worker
           spec:
      +      # A large export takes up to four minutes, and must be allowed to finish.
      +      terminationGracePeriodSeconds: 300
             containers:
               - name: worker
      -          image: example.org/report-worker:2.8.1
      +          image: example.org/report-worker:2.9.0
                 env:
                   - name: QUEUE_PREFETCH
      -              value: "10"
      +              value: "1"
                 resources:
                   requests:
                     cpu: 250m
      -              memory: 256Mi
      +              memory: 768Mi
      +          readinessProbe:
      +            httpGet:
      +              path: /healthz
      +              port: 8080
      +            periodSeconds: 10
  - id: korean
    kind: languages
    text: |-
      우리 동네 목욕탕이 지난달 문을 닫았다. 사십 년 동안 새벽 다섯 시면 어김없이 불이 켜지던 곳이다. 주인 할머니는 연료비가 너무 올라서 더는 버틸 수 없었다고 했다. 단골들에게 그곳은 몸을 씻는 곳이라기보다 서로의 안부를 확인하는 곳이었다. 누군가 며칠 보이지 않으면 집으로 찾아가 보기도 했다. 구청은 건물을 고쳐서 주민 쉼터로 쓰는 방안을 검토하고 있다.
  - id: compare-storage
    kind: chat
    messages:
      - role: user
        content: I'm making a small app for our choir to track who has borrowed which sheet music. About 60 members. SQLite or PostgreSQL?
      - role: assistant
        content: |-
          SQLite, unless your hosting rules it out. Sixty people and a few thousand scores are tiny for either, so the question is which is less work to look after.

          | | SQLite | PostgreSQL |
          |---|---|---|
          | Setup | None, it is one file | A server, users and passwords |
          | Backup | One command, giving one file | A scheduled dump |
          | Writers at once | One, and the others wait briefly | Many |
          | Cost | Nothing | Often a monthly fee |

          The one thing to check is whether your host keeps files between restarts. Some platforms wipe the disk on every deployment, and there you would need either a persistent volume or a managed PostgreSQL database.

          Whichever you choose, record each loan as its own row, with `borrowed_on` and `returned_on` dates. You will then be able to see who had a copy last, which is what every choir librarian really wants to know.

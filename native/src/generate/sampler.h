// From logits to a token, in llama.cpp's order: penalties, top-k, top-p, min-p, and then temperature.
#pragma once

#include <optional>
#include <span>

#include "base/text.h"
#include "model/model.h"

namespace aiglab {

struct Sampling {
  int64_t seed = 42;
  float temperature = 0;  // 0 is greedy
  int top_k = 0;          // 0 keeps every token
  float top_p = 1, min_p = 0;
  float repeat_penalty = 1, presence_penalty = 0, frequency_penalty = 0;

  // False if the setting is not one of these. "--top-k" and "top_k" are the same.
  bool read(const Setting& setting);
};

// The `index`-th number of the stream that `seed` names (SplitMix64).
uint64_t random_bits(uint64_t seed, uint64_t index);

class Sampler {
 public:
  Sampler(const Kernels& kernels, int vocabulary) : kernels_(kernels) { candidates_.reserve(vocabulary); }

  // The token that follows `history`, or nothing if a logit is not finite. Penalties change `logits` in place.
  // Chance depends on the seed and the position alone, so a draft that is rejected uses up no random number.
  std::optional<Token> sample(std::span<float> logits, std::span<const Token> history, const Sampling& sampling);

 private:
  struct Candidate {
    Token token;
    float logit, weight;
  };

  void gather(std::span<const float> logits, size_t top_k);
  double weigh(float peak, float temperature);
  void keep_top_p(float peak, float top_p);

  const Kernels& kernels_;
  std::vector<Candidate> candidates_;
};

}  // namespace aiglab

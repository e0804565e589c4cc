#include "generate/sampler.h"

#include <algorithm>
#include <cmath>

namespace aiglab {
namespace {

// Penalties look this far back, into the prompt too, as llama.cpp's and Ollama's do by default.
constexpr size_t kPenaltyWindow = 64;

constexpr auto kLikelier = [](const auto& a, const auto& b) {
  return a.logit != b.logit ? a.logit > b.logit : a.token < b.token;
};

void penalize(std::span<float> logits, std::span<const Token> history, const Sampling& sampling) {
  if (sampling.repeat_penalty == 1 && sampling.presence_penalty == 0 && sampling.frequency_penalty == 0) return;
  const auto recent = history.last(std::min(history.size(), kPenaltyWindow));
  for (auto token = recent.begin(); token != recent.end(); token++) {
    if (std::find(recent.begin(), token, *token) != token) continue;
    float& logit = logits[*token];
    logit = logit > 0 ? logit / sampling.repeat_penalty : logit * sampling.repeat_penalty;
    logit -= std::count(token, recent.end(), *token) * sampling.frequency_penalty + sampling.presence_penalty;
  }
}

}  // namespace

bool Sampling::read(const Setting& setting) {
  std::string name(setting.name.substr(setting.name.starts_with("--") ? 2 : 0));
  std::replace(name.begin(), name.end(), '-', '_');
  // clang-format off
  if (name == "seed") seed = setting.integer(INT64_MIN, INT64_MAX);
  else if (name == "temperature") temperature = setting.real(0, 100);
  else if (name == "top_k") top_k = setting.integer(0, INT32_MAX);
  else if (name == "top_p") top_p = setting.real(0, 1);
  else if (name == "min_p") min_p = setting.real(0, 1);
  else if (name == "repeat_penalty") repeat_penalty = setting.real(0.01, 100);
  else if (name == "presence_penalty") presence_penalty = setting.real(-100, 100);
  else if (name == "frequency_penalty") frequency_penalty = setting.real(-100, 100);
  else return false;
  // clang-format on
  return true;
}

uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::optional<Token> Sampler::sample(std::span<float> logits, std::span<const Token> history,
                                     const Sampling& sampling) {
  penalize(logits, history, sampling);
  const Token best = kernels_.argmax(logits.data(), logits.size());
  if (best < 0) return std::nullopt;
  if (sampling.temperature == 0) return best;

  const float peak = logits[best];
  gather(logits, sampling.top_k > 0 ? sampling.top_k : logits.size());
  if (sampling.top_p < 1) keep_top_p(peak, sampling.top_p);
  if (sampling.min_p > 0) {
    const float least = peak + std::log(sampling.min_p);
    std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.logit < least; });
  }
  double rest = weigh(peak, sampling.temperature) * (random_bits(sampling.seed, history.size()) >> 11) * 0x1p-53;
  for (const Candidate& candidate : candidates_)
    if ((rest -= candidate.weight) < 0) return candidate.token;
  return best;
}

// A heap with the least likely on top, which most logits do not beat.
void Sampler::gather(std::span<const float> logits, size_t top_k) {
  candidates_.clear();
  Token token = 0;
  for (; size_t(token) < std::min(top_k, logits.size()); token++) candidates_.push_back({token, logits[token], 0});
  if (top_k >= logits.size()) return;
  std::make_heap(candidates_.begin(), candidates_.end(), kLikelier);
  for (; size_t(token) < logits.size(); token++) {
    if (logits[token] <= candidates_.front().logit) continue;
    std::pop_heap(candidates_.begin(), candidates_.end(), kLikelier);
    candidates_.back() = {token, logits[token], 0};
    std::push_heap(candidates_.begin(), candidates_.end(), kLikelier);
  }
  // The order within a heap differs between standard libraries.
  std::sort(candidates_.begin(), candidates_.end(), kLikelier);
}

double Sampler::weigh(float peak, float temperature) {
  double total = 0;
  for (Candidate& candidate : candidates_) total += candidate.weight = std::exp((candidate.logit - peak) / temperature);
  return total;
}

void Sampler::keep_top_p(float peak, float top_p) {
  const double total = weigh(peak, 1);
  // Even together, candidates below this weight hold less than 1 - top_p, so they need no sorting.
  const double least = (1.0 - top_p) * total / candidates_.size();
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.weight < least; });
  std::sort(candidates_.begin(), candidates_.end(), kLikelier);
  size_t kept = 0;
  for (double mass = 0; kept < candidates_.size() && (kept == 0 || mass < top_p * total);)
    mass += candidates_[kept++].weight;
  candidates_.resize(kept);
}

}  // namespace aiglab

// Guesses at the next tokens. The model checks every guess, so a drafter changes speed and never output.
#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace aiglab {

class Drafter {
 public:
  virtual ~Drafter() = default;
  // Fills the start of `drafts` with tokens that may follow `history`, and returns how many.
  virtual size_t draft(std::span<const Token> history, std::span<Token> drafts) const = 0;
};

// Finds where the text's ending has occurred before, and proposes what came next there.
class SuffixDrafter : public Drafter {
 public:
  explicit SuffixDrafter(size_t shortest_match) : shortest_match_(shortest_match) {}
  size_t draft(std::span<const Token> history, std::span<Token> drafts) const override;

 private:
  size_t shortest_match_;
};

// Proposes from a given continuation of the prompt: any pattern of acceptance can be forced, and its cost measured.
class ScriptedDrafter : public Drafter {
 public:
  ScriptedDrafter(size_t prompt_size, std::vector<Token> script)
      : prompt_size_(prompt_size), script_(std::move(script)) {}
  size_t draft(std::span<const Token> history, std::span<Token> drafts) const override;

 private:
  size_t prompt_size_;
  std::vector<Token> script_;
};

}  // namespace aiglab

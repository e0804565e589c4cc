// A feed-forward of experts. Rows are grouped by the experts that they chose, so each expert is fetched once a pass.
//
// Every result goes to a place of its own, and a row's are summed in the order of its router's ranking. So it does not
// matter in which order experts arrive, or which other rows are in the pass.
#pragma once

#include "experts/stream_data.h"
#include "model/linear.h"

namespace aiglab {

class Mixture {
 public:
  // Without a stream, experts are read where the file is mapped.
  Mixture(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch, ExpertStream* stream);

  // Chooses experts and asks for them.
  void route(int layer, Rows rows, const Columns& input);
  // Hands the experts their input, which `scratch.staging` also holds as floats, and runs the shared one.
  void begin(int layer, int rows, const Columns& input);
  bool reads_ahead() const { return !guesses_.empty(); }
  // Asks for what a later layer would choose if its input were this.
  void read_ahead(int layer, Rows rows, const Columns& input, bool only_for_logits);
  // Runs the chosen experts as they arrive, and adds their results to `sums`.
  void finish(int layer, int rows, Table sums);
  // Refuses the pass if it may have read anything but the model that was loaded.
  ExpertCounts end_pass();

  // How many rows have chosen each expert since the start, without a draft layer's.
  std::span<const uint64_t> usage() const { return std::span(usage_).first(model_.depth * shape_.count); }

 private:
  struct Choice {
    int expert;
    float weight;
    int column;  // among the expert's
  };
  struct Group {
    int first, count;  // of all choices, sorted by expert
    float use;
  };

  void rank(int row, std::span<Choice> best) const;
  void choose(const MixtureWeights& weights, int row);
  void group(int layer, Rows rows);
  Columns columns_of(const Group& group, Columns all, int width) const;
  void add_job(int layer, const ReadyExpert& ready);
  void combine(int row, int rows, float* sum) const;

  const Model& model_;
  const ExpertShape shape_;
  const Compute compute_;
  const Scratch& scratch_;
  ExpertStream* const stream_;
  std::vector<Choice> choices_;      // [rows][used], the best first
  std::vector<float> shared_gates_;  // [rows]
  std::vector<Group> groups_;        // [experts]
  std::vector<Use> uses_;
  std::vector<Choice> guesses_;  // [rows][prefetch]
  std::vector<int> expected_;
  std::vector<GatedJob> jobs_;
  std::vector<uint64_t> usage_;  // [layers][experts]
};

}  // namespace aiglab

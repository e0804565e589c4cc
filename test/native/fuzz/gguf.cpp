// Any bytes are either refused, or are a model that runs.
#include "model/gguf.h"

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace aiglab;
  try {
    const Model model = read_model(Gguf({data, size}, "input"), true);
    Harness harness(model);
    Request request;
    request.prompt = {0, model.vocabulary - 1, 0};
    request.max_tokens = 3;
    request.sampling.temperature = 1;
    request.sampling.top_p = 0.9f;
    harness.scheduler.submit(request);
    harness.finish();
  } catch (const Refusal&) {
  }
  return 0;
}

#include "cli/options.h"

#include "generate/request.h"

namespace aiglab {

const char kHelp[] = R"(Usage: aiglab engine --model F.gguf --n-prompt N --n-gen N [options]

Reads a prompt and generates exactly N tokens on the bundled CPU engine. Timings and token ids go to stdout.

  --model FILE        a GGUF of a Llama, Qwen, Gemma or gpt-oss model, or the first part of a split one
  --n-prompt N        the prompt's length: seeded tokens, or the first N of --tokens-file
  --tokens-file FILE  token ids, separated by white space (all of them, without --n-prompt)
  --n-gen N           tokens to generate
  --ctx N             the context (default: the prompt and the output)
  --threads N         (default: the performance cores, within a container's quota)
  --chunk N           prompt tokens in one pass (default: 128, or 512 with experts)
  --isa NAME          avx512-vnni, avx2, neon-i8mm, neon-dotprod or scalar (default: the fastest that the CPU has)
  --memory-mb N       plan within N MiB (default: what the host has available)
  --trace             show each prompt chunk, decode window and guess of the draft layer on stderr
  --logits-file FILE  write the logits of every position, as 32-bit floats; this slows the prompt

Drafting never changes the output:
  --spec N            the verify window: one real token and up to N-1 drafts
                      (default: 1; with a flag below, 3 if a draft layer drafts and 8 if not)
  --suffix-draft N    the shortest match with earlier text that may draft (default: 3)
  --spec-min-p P      the confidence that the draft layer needs in a draft (default: 0)
  --mtp-gguf FILE     the draft layer, if not the model's own
  --drafter NAME      suffix or layer alone (default: a suffix match where there is one, or else any draft layer)
  --draft-file FILE   draft from these ids, taken as the output, in place of suffix matches, to force acceptance
  --draft-logits-file FILE  write the logits of every guess of the draft layer

Experts that do not fit in memory are read from disk, which never changes the output either:
  --arena-mb N        hold at most N MiB of experts (default: all if they fit, or else most of what is available)
  --prefetch N        read ahead each token's N likeliest experts of the next layer (default: 2)
  --io-threads N      (default: 4)
  --io-mode MODE      direct or buffered (default: direct, where the filesystem allows it)
  --read-delay-us N   hold each read back by up to N microseconds, to imitate a slower disk
  --expert-profile FILE        begin with the experts that this profile ranks highest
  --write-expert-profile FILE  write how often each expert was chosen

Sampling is greedy by default:
  --seed N  --temperature T  --top-k N  --top-p P  --min-p P
  --repeat-penalty X  --presence-penalty X  --frequency-penalty X

For the lab's `native` runtime:
  --resident          serve requests from stdin until it closes (default context: 4096)
  --slots N           requests that run at once, each with a context of its own (default: 1)
  --score             with --resident, score given tokens in place of generating
  --states-file FILE  write the final state of every scored position, or with --reference, read them
  --reference FILE    the GGUF that wrote those states; scores then hold the divergence from it

Example:
  aiglab engine --model model.gguf --n-prompt 512 --n-gen 128
)";

namespace {

constexpr int kMostTokens = 1 << 22;
// A match costs nothing to extend, and each guess of a draft layer costs a product with the whole vocabulary.
constexpr int kDefaultWindow = 8, kDefaultWindowWithLayer = 3;
constexpr int kDefaultShortestMatch = 3;
// An expert sees only a small share of a chunk's rows, and is fetched once a chunk.
constexpr int kDefaultChunk = 128, kDefaultChunkWithExperts = 512;

const Kernels* kernels_named(std::string_view name) {
  std::string names;
  for (const Kernels* kernels : usable_kernels()) {
    if (name == kernels->name) return kernels;
    names += (names.empty() ? "" : ", ") + std::string(kernels->name);
  }
  throw bad_usage("This CPU does not run " + in_quotes(name) + ". It runs " + names + ".");
}

// Each is false if there is no such flag.
bool read_expert_flag(const Setting& flag, Options& options) {
  if (flag.name == "--io-mode" && flag.value != "direct" && flag.value != "buffered")
    throw bad_usage("--io-mode is direct or buffered, not " + in_quotes(flag.value) + ".");
  // clang-format off
  if (flag.name == "--arena-mb") options.arena_bytes = flag.real(0, 1 << 30) * 1048576.0;
  else if (flag.name == "--prefetch") options.stream.prefetch = flag.integer(0, 1024);
  else if (flag.name == "--io-threads") options.stream.io_threads = flag.integer(1, 64);
  else if (flag.name == "--io-mode") options.stream.direct = flag.value == "direct";
  else if (flag.name == "--read-delay-us") options.stream.read_delay_us = flag.integer(0, 999999);
  else if (flag.name == "--expert-profile") options.profile = flag.value;
  else if (flag.name == "--write-expert-profile") options.schedule.profile_to_write = flag.value;
  else return false;
  // clang-format on
  options.expert_flag = flag.name;
  return true;
}

bool read_layer_flag(const Setting& flag, Options& options) {
  // clang-format off
  if (flag.name == "--spec-min-p") options.schedule.least_confidence = flag.real(0, 1);
  else if (flag.name == "--mtp-gguf") options.draft_layer.file = flag.value;
  else if (flag.name == "--draft-logits-file") options.draft_logits_file = flag.value;
  else if (flag.name == "--drafter" && flag.value == "layer") options.drafts_by_suffix = false;
  else return false;
  // clang-format on
  options.layer_flag = flag.name == "--drafter" ? "--drafter layer" : flag.name;
  return true;
}

bool read_draft_flag(const Setting& flag, Options& options) {
  if (flag.name == "--drafter" && flag.value != "suffix" && flag.value != "layer")
    throw bad_usage("--drafter is suffix or layer, not " + in_quotes(flag.value) + ".");
  // clang-format off
  if (flag.name == "--suffix-draft") options.shortest_match = flag.integer(1, 1024);
  else if (flag.name == "--draft-file") options.draft_file = flag.value;
  else if (flag.name == "--drafter" && flag.value == "suffix") options.draft_layer.is_wanted = false;
  else if (!read_layer_flag(flag, options)) return false;
  // clang-format on
  options.draft_flag = flag.name;
  return true;
}

bool read_flag(const Setting& flag, Options& options) {
  // clang-format off
  if (flag.name == "--model") options.model = flag.value;
  else if (flag.name == "--n-prompt") options.prompt_tokens = flag.integer(1, kMostTokens / 2);
  else if (flag.name == "--tokens-file") options.tokens_file = flag.value;
  else if (flag.name == "--n-gen") options.generated_tokens = flag.integer(1, kMostTokens / 2);
  else if (flag.name == "--ctx") options.schedule.context = flag.integer(2, kMostTokens);
  else if (flag.name == "--threads") options.threads = flag.integer(1, 1024);
  else if (flag.name == "--chunk") options.schedule.chunk = flag.integer(1, 8192);
  else if (flag.name == "--isa") options.kernels = kernels_named(flag.value);
  else if (flag.name == "--memory-mb") options.memory_limit = flag.integer(1, 1 << 30) << 20;
  else if (flag.name == "--logits-file") options.logits_file = flag.value;
  else if (flag.name == "--spec") options.window = flag.integer(1, kWidestWindow);
  else if (flag.name == "--slots") options.schedule.slots = flag.integer(1, 256);
  else if (flag.name == "--states-file") options.states_file = flag.value;
  else if (flag.name == "--reference") options.reference = flag.value;
  else if (read_draft_flag(flag, options) || read_expert_flag(flag, options)) return true;
  else return flag.name.starts_with("--") && options.sampling.read(flag);
  // clang-format on
  return true;
}

// The help is the list of flags.
Refusal refuse_flag(std::string_view name) {
  std::string_view nearest;
  size_t least = name.size() / 3 + 1;
  for (std::string_view word : split(kHelp, " \n,()")) {
    if (word == name && name.starts_with("--"))
      return bad_usage(std::string(name) + " is given wrongly, or lacks its value.");
    if (const size_t distance = edit_distance(name, word); word.starts_with("--") && distance < least) {
      least = distance;
      nearest = word;
    }
  }
  const std::string hint = nearest.empty() ? "" : " Did you mean " + std::string(nearest) + "?";
  return bad_usage("There is no flag " + in_quotes(name) + "." + hint);
}

void settle_drafters(Options& options) {
  if (!options.draft_layer.is_wanted && !options.layer_flag.empty())
    throw bad_usage(options.layer_flag + " is for the draft layer, which --drafter suffix turns off.");
  const bool matches = options.drafts_by_suffix && options.draft_file.empty();
  if (options.shortest_match && !matches)
    throw bad_usage("--suffix-draft is for suffix matches, which --drafter layer and --draft-file turn off.");
  options.schedule.shortest_match = matches ? options.shortest_match.value_or(kDefaultShortestMatch) : 0;

  if (options.window == 1 && !options.draft_flag.empty())
    log("drafts: none, whatever " + options.draft_flag + " says, because --spec 1 leaves no room for them");
  if (options.draft_flag.empty() && !options.window) options.window = 1;
  if (options.window == 1) options.draft_layer.is_wanted = false;
}

void check_scoring(const Options& options) {
  if (options.scores && (!options.resident || options.window != 1 || options.schedule.slots > 1))
    throw bad_usage("--score needs --resident, with one slot and no drafts.");
  if (!options.scores && !options.states_file.empty()) throw bad_usage("--states-file is for --score.");
  if (!options.reference.empty() && options.states_file.empty()) throw bad_usage("--reference needs --states-file.");
}

void fit_drafts_to(const Model& model, Options& options) {
  if (options.draft_layer.is_wanted && !model.draft) {
    if (!options.layer_flag.empty()) {
      throw Refusal{"bad_usage", options.layer_flag + " is for a draft layer, and " + options.model + " has none.",
                    "Name one with --mtp-gguf, or leave the flag out to draft from suffix matches alone."};
    }
    log("drafts: the model has no draft layer");
  }
  options.schedule.window = options.window.value_or(model.draft ? kDefaultWindowWithLayer : kDefaultWindow);
}

}  // namespace

Options parse_options(std::span<char* const> arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); i++) {
    const std::string_view argument = arguments[i], name = argument.substr(0, argument.find('='));
    if (argument == "--help" || argument == "-h") {
      options.help = true;
      return options;
    } else if (argument == "--trace") {
      options.schedule.trace = true;
    } else if (argument == "--resident") {
      options.resident = true;
    } else if (argument == "--score") {
      options.scores = true;
    } else {
      const bool joined = name != argument;
      const std::string_view value = joined                   ? argument.substr(name.size() + 1)
                                     : ++i < arguments.size() ? arguments[i]
                                                              : "";
      if (value.empty() || !read_flag({name, value}, options)) throw refuse_flag(name);
    }
  }
  settle_drafters(options);
  options.schedule.prompt_logits = options.scores || !options.logits_file.empty();

  if (options.model.empty()) throw bad_usage("Name a GGUF file with --model.");
  if (options.resident && !(options.draft_file + options.draft_logits_file + options.logits_file).empty())
    throw bad_usage("--draft-file, --draft-logits-file and --logits-file are for one prompt, not for --resident.");
  check_scoring(options);
  if (options.resident) return options;
  if (!options.prompt_tokens && options.tokens_file.empty()) throw bad_usage("Give --n-prompt or --tokens-file.");
  if (!options.generated_tokens) throw bad_usage("Say how many tokens to generate with --n-gen.");
  return options;
}

Model load_model_for(Options& options) {
  Model model = load_model(options.model, options.draft_layer);
  fit_drafts_to(model, options);
  if (!model.experts.count && !options.expert_flag.empty())
    throw bad_usage(options.expert_flag + " is for models with experts, and this one has none.");
  if (!options.schedule.chunk) options.schedule.chunk = model.experts.count ? kDefaultChunkWithExperts : kDefaultChunk;
  options.stream.prefetch = std::min(options.stream.prefetch, model.experts.count);
  return model;
}

}  // namespace aiglab

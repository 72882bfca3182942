#include "redact/plan.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <system_error>

#include "media/containers.h"

namespace speechprivacy::redact {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

// `name` is the output's path within the output folder, and empty for a single recording.
Job make_job(const fs::path& input, const fs::path& name, const Options& options) {
  const fs::path output = name.empty() ? options.output : options.output / name;
  const auto evidence = [&](const std::optional<fs::path>& wanted,
                            const char* extension) -> fs::path {
    if (!wanted) {
      return {};
    }
    if (wanted->empty()) {
      return output.string() + extension;
    }
    return name.empty() ? *wanted : *wanted / (name.string() + extension);
  };
  std::error_code unreadable;
  const std::uintmax_t bytes = fs::file_size(input, unreadable);
  return {input, output, evidence(options.report, ".json"), evidence(options.picture, ".png"),
          unreadable ? 0 : static_cast<std::int64_t>(bytes)};
}

void add_folder(const fs::path& folder, const Options& options, Plan& plan) {
  if (same_file(folder, options.output)) {
    throw std::invalid_argument("the output folder must not be the input folder");
  }
  // Several folders keep their own names, so that their files stay apart.
  const fs::path prefix = options.inputs.size() > 1 ? fs::canonical(folder).filename() : fs::path();
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (entry->is_directory() && !entry->is_symlink()) {
      if (same_file(*entry, options.output)) {
        entry.disable_recursion_pending();
      }
    } else if (media::container_for(*entry) == nullptr ||
               entry->path().filename().string().starts_with("._")) {
      // macOS leaves a "._" twin of each file on foreign disks.
      plan.ignored.push_back(*entry);
    } else {
      plan.jobs.push_back(
          make_job(*entry, prefix / entry->path().lexically_relative(folder), options));
    }
  }
}

void check_marks(const Treatment& treatment, const Plan& plan) {
  if (plan.jobs.size() > 1 && (!treatment.also.empty() || !treatment.keep.empty())) {
    throw std::invalid_argument("--also and --keep apply to one recording at a time");
  }
  for (const Interval& also : treatment.also) {
    for (const Interval& keep : treatment.keep) {
      if (also.start_s < keep.end_s && keep.start_s < also.end_s) {
        throw std::invalid_argument("a span given to --also overlaps one given to --keep");
      }
    }
  }
}

// These options may stand alone, so an input that follows one is easily taken for its path.
void check_evidence_path(const std::optional<fs::path>& path, const Options& options) {
  if (!path || path->empty()) {
    return;
  }
  const auto is_recording = [](const fs::path& file) {
    return media::container_for(file) != nullptr;
  };
  const bool holds_recordings =
      fs::is_directory(*path) && !same_file(*path, options.output) &&
      std::any_of(fs::recursive_directory_iterator(*path), {}, is_recording);
  if (holds_recordings || is_recording(*path)) {
    throw std::invalid_argument(path->string() +
                                " looks like an input, and inputs are never replaced; put --report "
                                "and --picture after the inputs");
  }
}

void check_paths(const Plan& plan) {
  std::set<fs::path> inputs;
  for (const Job& job : plan.jobs) {
    inputs.insert(fs::weakly_canonical(fs::absolute(job.input)));
  }
  std::set<fs::path> products;
  for (const Job& job : plan.jobs) {
    for (const fs::path& product : job.products()) {
      const fs::path real = fs::weakly_canonical(fs::absolute(product));
      if (inputs.contains(real) || same_file(product, job.input)) {
        throw std::invalid_argument(product.string() +
                                    " is an input, and inputs are never replaced");
      }
      if (!products.insert(real).second) {
        throw std::invalid_argument(product.string() + " would be written twice");
      }
      if (fs::exists(product) && !fs::is_regular_file(product)) {
        throw std::invalid_argument(product.string() + " exists, and is not a regular file");
      }
    }
  }
}

}  // namespace

std::vector<fs::path> Job::products() const {
  std::vector<fs::path> paths{output, report, picture};
  std::erase(paths, fs::path());
  return paths;
}

Plan make_plan(const Options& options) {
  check_evidence_path(options.report, options);
  check_evidence_path(options.picture, options);
  Plan plan;
  plan.is_batch = options.inputs.size() > 1 || fs::is_directory(options.inputs.front()) ||
                  fs::is_directory(options.output) || !options.output.has_filename();
  if (plan.is_batch && fs::exists(options.output) && !fs::is_directory(options.output)) {
    throw std::invalid_argument("with several recordings, -o must name a folder");
  }
  for (const fs::path& input : options.inputs) {
    if (fs::is_directory(input)) {
      add_folder(input, options, plan);
    } else {
      plan.jobs.push_back(make_job(input, plan.is_batch ? input.filename() : fs::path(), options));
    }
  }
  if (plan.jobs.empty()) {
    throw std::invalid_argument("found no recording, that is, no file ending in " +
                                media::known_extensions());
  }
  check_marks(options.treatment, plan);
  check_paths(plan);
  // The longest first, so that no core is left alone with one at the end.
  std::ranges::sort(plan.jobs, std::greater(), &Job::input_bytes);
  return plan;
}

}  // namespace speechprivacy::redact

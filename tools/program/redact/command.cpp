#include "redact/command.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <fstream>
#include <list>
#include <thread>
#include <utility>

#include "console.h"
#include "media/output.h"
#include "redact/partial_file.h"
#include "redact/picture.h"
#include "redact/plan.h"
#include "redact/recording.h"
#include "redact/report.h"

namespace speechprivacy::redact {
namespace {

namespace fs = std::filesystem;

// A camera with a wrong clock can date a file in the future, which says nothing.
bool changed_since(const fs::path& input, const fs::path& output) {
  const fs::file_time_type changed = fs::last_write_time(input);
  return changed > fs::last_write_time(output) && changed <= fs::file_time_type::clock::now();
}

// Only a checked output gets its final name, so one that bears this treatment's note is complete.
bool is_finished(const Job& job, const Treatment& treatment) {
  return treatment.also.empty() && treatment.keep.empty() &&
         std::ranges::all_of(job.products(),
                             [](const fs::path& path) { return fs::exists(path); }) &&
         !changed_since(job.input, job.output) &&
         media::note_in(job.output) == treatment.note(job.input);
}

void write_text(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) {
    throw std::runtime_error("cannot write the report");
  }
}

Record carry_out(const Job& job, const Options& options,
                 const std::function<void(std::int64_t)>& on_progress) {
  const media::Container* container = media::container_for(job.output);
  if (container == nullptr) {
    throw std::runtime_error("the output's name must end in one of " + media::known_extensions());
  }
  // The output comes last, so that its evidence is in place by the time it appears.
  std::list<PartialFile> files;
  const auto begin = [&](const fs::path& path) {
    if (!options.force) {
      refuse_existing(path);
    }
    fs::create_directories(fs::absolute(path).parent_path());
    return files.emplace_front(path).path();
  };
  const fs::path output = begin(job.output);
  const fs::path report = job.report.empty() ? fs::path() : begin(job.report);
  const fs::path picture = job.picture.empty() ? fs::path() : begin(job.picture);

  Record record = redact_recording(job.input, output, *container, options.treatment,
                                   !picture.empty(), on_progress);
  if (!report.empty()) {
    write_text(report, make_report(job.input, job.output, output, options.treatment, record));
  }
  if (!picture.empty()) {
    write_picture(picture, options.treatment, record);
  }
  for (PartialFile& file : files) {
    file.commit(options.force);
  }
  return record;
}

class Batch {
 public:
  Batch(const Options& options, const Plan& plan)
      : options_(options), plan_(plan), console_(total_bytes(plan)) {}

  bool run() {
    for (const fs::path& path : plan_.ignored) {
      console_.say(path.string() + ": left out, since its name is not that of a recording");
    }
    std::vector<std::jthread> workers;
    while (workers.size() < std::min<std::size_t>(options_.jobs, plan_.jobs.size())) {
      workers.emplace_back([this] {
        for (std::size_t index = next_++; index < plan_.jobs.size(); index = next_++) {
          attempt(plan_.jobs[index]);
        }
      });
    }
    workers.clear();
    if (plan_.is_batch) {
      console_.say(std::format("{} redacted, {} skipped as already finished, {} failed",
                               plan_.jobs.size() - skipped_ - failed_, skipped_.load(),
                               failed_.load()));
    }
    return failed_ == 0;
  }

 private:
  static std::int64_t total_bytes(const Plan& plan) {
    std::int64_t bytes = 0;
    for (const Job& job : plan.jobs) {
      bytes += job.input_bytes;
    }
    return bytes;
  }

  void attempt(const Job& job) {
    std::int64_t counted = 0;
    const auto on_progress = [&](std::int64_t bytes) {
      console_.advance(bytes - std::exchange(counted, bytes));
    };
    try {
      if (plan_.is_batch && !options_.force && is_finished(job, options_.treatment)) {
        ++skipped_;
      } else {
        const Record record = carry_out(job, options_, on_progress);
        for (const std::string& notice : record.notices) {
          console_.say(job.input.string() + ": " + notice);
        }
      }
    } catch (const std::exception& error) {
      ++failed_;
      console_.say(job.input.string() + ": error: " + error.what());
    }
    on_progress(job.input_bytes);
  }

  const Options& options_;
  const Plan& plan_;
  Console console_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> skipped_ = 0;
  std::atomic<std::size_t> failed_ = 0;
};

}  // namespace

bool run(const Options& options) {
  const Plan plan = make_plan(options);
  return Batch(options, plan).run();
}

}  // namespace speechprivacy::redact

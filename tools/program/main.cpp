// The `speechprivacy` program: its command line, and nothing else.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <exception>
#include <string>
#include <thread>
#include <vector>

#include "console.h"
#include "redact/command.h"
#include "score.h"
#include "serve/commands.h"
#include "serve/config/endpoint.h"
#include "setting_names.h"

namespace speechprivacy {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

template <class Value>
void add_choice(CLI::App& command, const char* flag, Value& value,
                const std::map<std::string, Value>& names, const char* help) {
  command
      .add_option_function<std::string>(
          flag, [&](const std::string& name) { value = names.at(name); }, help)
      ->check(CLI::IsMember(names))
      ->default_str(name_in(value, names));
}

void add_marks(CLI::App& command, const char* flag, std::vector<redact::Interval>& marks,
               const char* help) {
  const auto read = [&marks](const std::vector<std::string>& texts) {
    std::ranges::transform(texts, std::back_inserter(marks), redact::parse_interval);
    std::ranges::sort(marks, {}, &redact::Interval::start_s);
  };
  command.add_option_function<std::vector<std::string>>(flag, read, help)
      ->type_name("START-END")
      ->allow_extra_args(false);
}

void add_evidence(CLI::App& command, const char* flag, std::optional<std::filesystem::path>& path,
                  const char* help) {
  command
      .add_option_function<std::string>(
          flag, [&path](const std::string& text) { path = text; }, help)
      ->type_name("[PATH]")
      ->expected(0, 1);
}

CLI::App* add_redact(CLI::App& program, redact::Options& options) {
  CLI::App& command = *program.add_subcommand("redact", "Take the words out of recordings");
  PrivacySettings& settings = options.treatment.settings;
  command.add_option("inputs", options.inputs, "Recordings, or folders of them")->required();
  command.add_option("-o,--output", options.output, "The new recording, or a folder for several")
      ->required();
  add_choice(command, "--mode", settings.mode, mode_names(), "What takes the place of speech");
  add_choice(command, "--gate", settings.gate, gate_names(), "When audio is processed");
  command.add_option("--sensitivity", settings.sensitivity, "Higher replaces more")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command.add_option("--level-db", settings.level_db, "Level of the murmur in mask mode, in dBFS")
      ->check(CLI::Range(kMinLevelDb, kMaxLevelDb))
      ->capture_default_str();
  add_marks(command, "--also", options.treatment.also, "Silence this span too; may be repeated");
  add_marks(command, "--keep", options.treatment.keep, "Leave this span as it is; may be repeated");
  add_evidence(command, "--report", options.report,
               "Write JSON on what was done (default: OUTPUT.json)");
  add_evidence(command, "--picture", options.picture,
               "Write spectrograms before and after (default: OUTPUT.png)");
  command.add_flag("-f,--force", options.force, "Replace existing outputs");
  options.jobs = std::max(std::thread::hardware_concurrency(), 1U);
  command.add_option("-j,--jobs", options.jobs, "Recordings at once (default: one per core)")
      ->check(CLI::Range(1, 1024));
  command.add_option("--seed", options.treatment.seed,
                     "For tests only: makes the noise repeat, and so removable");
  return &command;
}

void add_score(CLI::App& program, score::Options& options) {
  CLI::App& command =
      *program.add_subcommand("score", "Measure what is left of speech and background");
  command.add_option("output", options.output, "The processed recording")->required();
  CLI::App& references = *command.add_option_group("References")->require_option(1, 2);
  references.add_option("--speech", options.speech, "The clean speech, for STOI and ESTOI");
  references.add_option("--background", options.background,
                        "The true background, for Background Intactness");
  command.add_flag("--json", options.json, "Print JSON");
}

void add_cameras(CLI::App& command, serve::ConfigSource& source) {
  command.add_option("urls", source.urls, "Cameras, as rtsp://user:password@host/path");
  command.add_option("-c,--config", source.file, "A TOML file, in place of the addresses");
  command.add_option("--shard", source.shard, "Take only share K of N, counted from 0")
      ->type_name("K/N");
  command.add_flag("--anonymous", source.anonymous, "Let anyone watch who reaches the address");
}

CLI::App* add_serve(CLI::App& program, serve::ConfigSource& source) {
  CLI::App& command =
      *program.add_subcommand("serve", "Re-stream cameras without their conversations");
  add_cameras(command, source);
  command.add_option("--address", source.address, "Where to listen (default: 127.0.0.1)");
  command.add_option("--port", source.port, "For RTSP (default: 8564; 0 takes a free one)")
      ->check(CLI::Range(0, 65535));
  command.add_option("--http-port", source.http_port, "For the status page (default: port + 1000)")
      ->check(CLI::Range(0, 65535));
  command.add_option("--audit-log", source.audit_log, "Append settings and outages to this file");
  return &command;
}

CLI::App* add_check(CLI::App& program, serve::CheckOptions& options) {
  CLI::App& command = *program.add_subcommand("check", "Try a configuration and its cameras");
  add_cameras(command, options.source);
  CLI::Option* offline = command.add_flag("--offline", options.offline, "Contact no camera");
  command.add_option("--seconds", options.seconds, "How long to listen")
      ->check(CLI::Range(1, 600))
      ->capture_default_str();
  command.add_option("--sample", options.samples, "Save what viewers would hear, as WAV files")
      ->type_name("FOLDER")
      ->excludes(offline);
  return &command;
}

int run(int argc, char** argv) {
  CLI::App program("Takes the words out of sound and leaves the scene", "speechprivacy");
  program.set_version_flag("--version", VERSION);
  program.require_subcommand(1);
  redact::Options redact_options;
  score::Options score_options;
  const CLI::App* redact_command = add_redact(program, redact_options);
  add_score(program, score_options);
  serve::ConfigSource serve_source;
  serve::CheckOptions check_options;
  const CLI::App* serve_command = add_serve(program, serve_source);
  const CLI::App* check_command = add_check(program, check_options);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const int status = program.exit(error, std::cout, complaint);
    std::cerr << serve::without_addresses(complaint.str());
    return status == 0 ? 0 : kMisused;
  }
  if (redact_command->parsed()) {
    return redact::run(redact_options) ? 0 : kFailed;
  }
  if (check_command->parsed()) {
    return serve::run_check(check_options) ? 0 : kFailed;
  }
  serve_command->parsed() ? serve::run_server(serve_source) : score::run(score_options);
  return 0;
}

}  // namespace
}  // namespace speechprivacy

int main(int argc, char** argv) {
  using speechprivacy::Console;
  // A limit on file size is then a write error like a full disk, and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return speechprivacy::run(argc, argv);
  } catch (const std::invalid_argument& error) {
    Console().say("error: " + speechprivacy::serve::without_addresses(error.what()));
    return speechprivacy::kMisused;
  } catch (const std::exception& error) {
    Console().say(std::string("error: ") + error.what());
    return speechprivacy::kFailed;
  }
}

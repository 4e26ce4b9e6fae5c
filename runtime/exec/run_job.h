#pragma once

// The ways to run a job.

#include <cstdint>
#include <expected>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/exec/command_line.h"
#include "runtime/exec/guessing.h"
#include "runtime/storage/pipes.h"

namespace millrace::rt {

struct Session;

/// Gives the exit status, with any error reported. `pipes` holds what has been sampled of them.
/// An entry of a `session` may throw Interrupted or OutputClosed.
[[nodiscard]] std::expected<int, StartOver> runJob(const Program& program, const JobOptions& options, Pipes& pipes,
                                                   Session* session = nullptr);

/// The same for a built executable, which cannot start over.
[[nodiscard]] int runBuiltJob(const Program& program, const JobOptions& options);

/// Runs `work` with the signals, stack, memory and threads of a job that has these options.
void runAsJob(const JobOptions& options, const std::function<void()>& work);
/// At least 1, if it is set.
[[nodiscard]] std::optional<std::size_t> numberInEnvironment(const char* name);

/// Runs `work` with a job's threads: one for each core, unless their number is given.
void runWithThreads(std::optional<int> threads, const std::function<void()>& work);

/// By the number that a program gave them under.
using GivenValues = std::map<std::int64_t, Options>;

/// Runs a program that has no stages on this thread, for its values. What it prints is dropped. Throws JobError.
[[nodiscard]] GivenValues evaluate(const Program& program, JobOptions options);

}  // namespace millrace::rt

#pragma once

// What a script's top-level code asks of its job.

#include <cstdint>

#include "runtime/abi/stage.h"
#include "runtime/values/list.h"

namespace millrace::rt {

class Options;
class Staging;
struct WriteOptions;

/// Throws JobError.
[[nodiscard]] WriteOptions writeOptionsFrom(const Options& given, const Staging& staging);

MR_EXPORT bool rt_param_is_given(Task& task, std::int64_t number);
MR_EXPORT Str rt_param_string(Task& task, std::int64_t number);
MR_EXPORT std::int64_t rt_param_int(Task& task, std::int64_t number);
MR_EXPORT double rt_param_float(Task& task, std::int64_t number);
MR_EXPORT bool rt_param_bool(Task& task, std::int64_t number);

/// Adds to the value of an option of the table or sink whose id is `number`.
MR_EXPORT void rt_give_string(Task& task, std::int64_t number, Str name, Str value);
MR_EXPORT void rt_give_int(Task& task, std::int64_t number, Str name, std::int64_t value);

/// Takes a table's options, and lists its files as they are now.
MR_EXPORT void rt_declare_read(Task& task, Site site, std::int64_t table, bool isRescanned);
/// These come before any of an output's stages, so that a wrong path is found before work is done. `row` is a packed
/// Shape.
MR_EXPORT void rt_declare_write(Task& task, Site site, std::int64_t sink, Str row, std::int64_t partCount);
MR_EXPORT void rt_declare_show(Task& task, Site site, std::int64_t sink, std::int64_t maxRows);

}  // namespace millrace::rt

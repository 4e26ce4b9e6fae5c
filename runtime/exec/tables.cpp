#include "runtime/exec/tables.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <atomic>

#include "runtime/exec/job.h"
#include "runtime/join/bloom_filter.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {

void rt_declare_limit(Task& task, Site site, std::int64_t table, std::int64_t count) {
  if (count < 0) raise(site, "a limit cannot be negative, but this is " + std::to_string(count));
  task.job->limits[table] = count;
}

void rt_declare_sample(Task& task, Site site, std::int64_t table, double fraction, std::int64_t seed) {
  const bool isFraction = fraction >= 0 && fraction <= 1;
  if (!isFraction) raise(site, "`fraction` must be from 0 to 1\nhelp: for a number of rows, use `limit`");
  task.job->samples.insert_or_assign(table, Sample(fraction, seed));
}

std::int64_t rt_check_partitions(Task& /*task*/, Site site, std::int64_t count) {
  // The names of part files have five digits.
  constexpr std::int64_t kMost = 100'000;
  if (count < 1 || count > kMost) {
    raise(site, "`partitions` must be from 1 to " + std::to_string(kMost) + ", but this is " + std::to_string(count));
  }
  return count;
}

bool rt_has_kept_rows(Task& task, std::int64_t table) { return task.job->kept.contains(table); }

void rt_forget_rows(Task& task, std::int64_t table) {
  task.job->kept.erase(table);
  task.job->lent.erase(table);
  if (Distributor* distributor = task.job->options.distributor) distributor->forget(table);
}

void rt_share_rows(Task& task, std::int64_t table, std::int64_t from) {
  task.job->kept[table] = task.job->kept.at(from);
  task.job->watcher.share(table, from);
  if (Distributor* distributor = task.job->options.distributor) distributor->share(table, from);
}

std::int64_t rt_kept_row_count(Task& task, std::int64_t table) {
  if (Distributor* distributor = task.job->options.distributor) distributor->bringHere(*task.job, table);
  std::atomic<std::int64_t> total = 0;
  tbb::parallel_for_each(task.job->kept.at(table), [&](const Piece& piece) { total += countRecords(piece.bytes); });
  return total;
}

bool rt_are_rows_paged(Task& task, std::int64_t table) {
  return !std::ranges::all_of(task.job->kept.at(table), [](const Piece& piece) { return piece.block->isPooled(); });
}

bool rt_kept_piece(Task& task, std::int64_t table, std::int64_t number, RecordsView& piece) {
  task.job->lent.insert(table);
  const std::vector<Piece>& pieces = task.job->kept.at(table);
  if (number >= std::ssize(pieces)) return false;
  const std::string_view bytes = pieces[static_cast<std::size_t>(number)].bytes;
  piece = {.begin = bytes.begin(), .end = bytes.end()};
  return true;
}

List* rt_bloom_filter(Task& task, Site site, std::int64_t table, bool hasCapacity, std::int64_t capacity,
                      double errorRate) {
  Job& job = *task.job;
  job.lent.insert(table);
  const std::optional<std::int64_t> wanted = hasCapacity ? std::optional(capacity) : std::nullopt;
  return withSite(site, [&] {
    if (Distributor* distributor = job.options.distributor) {
      if (const std::optional<std::int64_t> count = distributor->countElsewhere(table))
        return buildBloomFilter(
            task, *count, [&](List* filter) { distributor->addHashes(job, table, filter); }, wanted, errorRate);
      distributor->bringHere(job, table);
    }
    return buildBloomFilter(task, job.kept.at(table), wanted, errorRate);
  });
}

}  // namespace millrace::rt

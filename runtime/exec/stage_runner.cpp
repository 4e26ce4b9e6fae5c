#include "runtime/exec/stage_runner.h"

#include <tbb/concurrent_queue.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <utility>

#include "runtime/exec/control.h"
#include "runtime/exec/interruption.h"
#include "runtime/spill/budget.h"
#include "runtime/spill/pager.h"

namespace millrace::rt {
namespace {

/// A morsel on its way through the pipeline.
struct Token {
  std::unique_ptr<Morsel> morsel;
  std::int64_t number = 0;
  const void* view = nullptr;
  std::exception_ptr error;
  MorselOutput output;
  /// Under a limit: how many rows it was allowed, and how many it gave.
  std::int64_t rowsAllowed = 0;
  std::int64_t rowCount = 0;
};

class StageRun {
 public:
  StageRun(Source& source, Workers& workers, const StageWork& work, Progress& progress)
      : source_(source),
        workers_(workers),
        work_(work),
        progress_(progress),
        rowsLeft_(progress.rowsLeft.value_or(0)) {}

  void run() {
    using tbb::filter_mode;
    // Spare tokens let threads go on past a slow morsel whose turn to deliver holds up the rest.
    tbb::parallel_pipeline(
        workers_.size() == 1 ? 1 : 3 * workers_.size(),
        tbb::make_filter<void, Token*>(filter_mode::serial_in_order,
                                       [&](tbb::flow_control& flow) { return claim(flow); }) &
            step(filter_mode::parallel, [](Token& token) { token.morsel->load(); }) &
            step(filter_mode::serial_in_order, [&](Token& token) { confirm(token); }) &
            step(filter_mode::parallel, [&](Token& token) { process(token); }) &
            tbb::make_filter<Token*, void>(filter_mode::serial_in_order, [&](Token* token) { deliver(*token); }));
    progress_.morsels += claimed_;
    if (firstError_) std::rethrow_exception(firstError_);
  }

 private:
  /// Errors ride on their token, so that the one that is reported does not depend on timing.
  template <typename Body>
  void attempt(Token& token, const Body& body) {
    if (token.error || stopped_) return;
    try {
      body(token);
    } catch (...) {
      token.error = std::current_exception();
      isEnding_ = true;
    }
  }

  template <typename Body>
  tbb::filter<Token*, Token*> step(tbb::filter_mode mode, Body body) {
    return tbb::make_filter<Token*, Token*>(mode, [this, body](Token* token) {
      attempt(*token, body);
      return token;
    });
  }

  Token* claim(tbb::flow_control& flow) {
    Token* token = nullptr;
    if (!idle_.try_pop(token)) token = tokens_.emplace_back(std::make_unique<Token>(source_.newMorsel())).get();
    token->number = claimed_++;
    bool more = false;
    if (!isEnding_)
      attempt(*token, [&](Token& next) {
        rt_poll_interruption();
        more = next.morsel->claim();
      });
    if (!more && !token->error) flow.stop();
    return token;
  }

  void confirm(Token& token) {
    // A morsel can be confirmed only against the one before it.
    if (token.number != confirmed_) throw Cancelled();
    token.morsel->confirm();
    ++confirmed_;
  }

  void process(Token& token) {
    // A source may work in parallel itself. Isolation keeps this thread from starting another morsel meanwhile.
    token.view = tbb::this_task_arena::isolate([&] { return token.morsel->view(); });
    runRows(token);
  }

  void runRows(Token& token) {
    Task& task = *workers_[static_cast<std::size_t>(tbb::this_task_arena::current_thread_index())];
    guardStack(task);
    task.position = progress_.position.value_or((progress_.morsels + token.number) << 32);
    task.rowsLeft = token.rowsAllowed = rowsLeft_;
    token.output = {};
    std::exception_ptr error;
    try {
      for (const void* view = token.view; view != nullptr && runView(token, task, view) && !task.cancelled;)
        view = token.morsel->nextView();
    } catch (...) {
      error = std::current_exception();
    }
    task.locate = nullptr;
    try {
      if (work_.afterMorsel) work_.afterMorsel(task);
    } catch (...) {
      // What it has half done must not pass for the output of this morsel, or of the task's next.
      std::ignore = task.output.take();
      error = std::current_exception();
    }
    if (progress_.position) progress_.position = task.position;
    token.rowCount = token.rowsAllowed - task.rowsLeft;
    token.output.pieces = task.output.take();
    token.output.printed = std::exchange(task.printed, {});
    token.output.counters = std::exchange(task.counters, {});
    std::ranges::sort(token.output.unreadable, {}, &BadRow::order);
    task.isMuted = task.isRejecting = false;
    task.rejections.clear();
    task.callDepth = 0;
    if (error) std::rethrow_exception(error);
  }

  /// False if the stage has enough rows.
  bool runView(Token& token, Task& task, const void* view) {
    const auto locate = [&] {
      if (!work_.describe || token.morsel->remembersOrigin(task.row)) return token.morsel->locate(task.row);
      return BadRow{.order = {-1, 0}, .place = work_.describe(task, view)};
    };
    task.locate = std::ref(locate);
    token.output.unreadable.append_range(token.morsel->takeSkipped());
    task.row = 0;
    bool wantsMore = true;
    try {
      work_.run(task, view);
    } catch (const EnoughRows&) {
      // The morsels before this one can only leave it fewer rows, so it is the last.
      isEnding_ = true;
      wantsMore = false;
      if (!token.output.unreadable.empty()) {
        std::erase_if(token.output.unreadable,
                      [last = token.morsel->locate(task.row).order](const BadRow& row) { return row.order > last; });
      }
    } catch (JobError& thrown) {
      thrown.setContext(locate().place);
      throw;
    } catch (const std::bad_alloc&) {
      JobError lack = outOfMemory(task.allocating);
      lack.setContext(locate().place);
      throw JobError(lack);
    }
    for (Rejection& rejection : std::exchange(task.rejections, {}))
      token.output.rejected.emplace_back(rejection.table, std::move(rejection.row));
    return wantsMore;
  }

  /// False if the token's rows reach the limit. If it went past that, it runs again, to stop at just the right row.
  bool countRows(Token& token) {
    if (!progress_.rowsLeft) return true;
    if (token.rowCount >= rowsLeft_ && token.rowsAllowed != rowsLeft_) {
      token.error = nullptr;
      attempt(token, [&](Token& again) {
        again.view = again.morsel->viewAgain(again.view);
        runRows(again);
      });
    }
    *progress_.rowsLeft -= token.rowCount;
    if (*progress_.rowsLeft != 0) rowsLeft_ = *progress_.rowsLeft;
    return *progress_.rowsLeft != 0;
  }

  void deliver(Token& token) {
    if (!stopped_) {
      try {
        // The rows before a morsel's error count too: they may be all that the stage needed.
        const bool isBelowLimit = countRows(token);
        if (!work_.deliver(std::move(token.output)) || !isBelowLimit) {
          stop(nullptr);
        } else if (token.error) {
          stop(token.error);
        }
      } catch (...) {
        stop(std::current_exception());
      }
    }
    token = {.morsel = std::move(token.morsel)};
    idle_.push(&token);
  }

  void stop(std::exception_ptr error) {
    firstError_ = std::move(error);
    stopped_ = progress_.isDone = true;
    for (const auto& worker : workers_) worker->cancelled = true;
  }

  Source& source_;
  Workers& workers_;
  const StageWork& work_;
  Progress& progress_;
  /// As of the last morsel that was delivered.
  std::atomic<std::int64_t> rowsLeft_;
  std::vector<std::unique_ptr<Token>> tokens_;
  tbb::concurrent_queue<Token*> idle_;
  std::int64_t claimed_ = 0;
  std::int64_t confirmed_ = 0;
  /// Some morsel has failed or reached the limit, so no more are worth claiming; those before it still run.
  std::atomic<bool> isEnding_ = false;
  /// The outcome is known, so nothing more runs.
  std::atomic<bool> stopped_ = false;
  std::exception_ptr firstError_;
};

}  // namespace

Workers makeWorkers() {
  Workers workers(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
  for (auto& worker : workers) worker = std::make_unique<Task>();
  return workers;
}

Workers makeWorkers(Pager& pager) {
  Workers workers = makeWorkers();
  for (const auto& worker : workers) {
    worker->output.onFull = [&pager](std::span<Piece> pieces) {
      for (std::size_t i = pieces.size(); i > 0 && pieces[i - 1].block->isPooled() && usesOver(kUrgentTenths); --i)
        pager.pageOut(pieces[i - 1]);
    };
  }
  return workers;
}

void runStage(Source& source, Workers& workers, const StageWork& work, Progress& progress) {
  if (!progress.isDone && progress.rowsLeft != 0) StageRun(source, workers, work, progress).run();
}

}  // namespace millrace::rt

#include "test/differential/isolation.h"

#include "ast/support/parallel.h"

#include <fmt/format.h>

#include <sys/wait.h>
#include <unistd.h>

namespace kc::differential {
namespace {

void send(const Verdict &verdict, std::FILE *out) {
  std::fwrite(&verdict.summary, sizeof verdict.summary, 1, out);
  for (const std::string *text : {&verdict.message, &verdict.program})
    std::fwrite(text->c_str(), text->size() + 1, 1, out);
  std::fflush(out);
}

void receiveAll(std::FILE *in, std::vector<Verdict> &verdicts) {
  for (Verdict::Summary summary; std::fread(&summary, sizeof summary, 1, in) == 1;) {
    Verdict &verdict = verdicts.emplace_back(Verdict{summary});
    for (std::string *text : {&verdict.message, &verdict.program})
      for (int letter = 0; (letter = std::fgetc(in)) > 0;)
        *text += static_cast<char>(letter);
  }
}

} // namespace

std::vector<Verdict> isolated(size_t count, unsigned secondsEach,
                              llvm::function_ref<Verdict(size_t job)> run) {
  std::vector<Verdict> verdicts;
  // One process takes all the jobs that are left, until one of them ends it.
  while (verdicts.size() < count) {
    int ends[2];
    std::fflush(nullptr);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
      llvm::report_fatal_error("cannot start a process");
    if (child == 0) {
      std::FILE *out = fdopen(ends[1], "w");
      runOnLargeStack([&] {
        for (size_t job = verdicts.size(); job < count; ++job) {
          alarm(secondsEach);
          send(run(job), out);
        }
      });
      // Unlike _exit, this writes the counters of a build that measures coverage.
      std::exit(0);
    }
    close(ends[1]);
    std::FILE *in = fdopen(ends[0], "r");
    receiveAll(in, verdicts);
    std::fclose(in);
    int status = 0;
    waitpid(child, &status, 0);
    if (verdicts.size() < count)
      verdicts.push_back(Verdict::failure(
          fmt::format("crash-{} in kc", WIFSIGNALED(status) ? WTERMSIG(status) : 0)));
  }
  return verdicts;
}

} // namespace kc::differential

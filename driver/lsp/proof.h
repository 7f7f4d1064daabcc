// A proof of one file's functions, on a thread of its own.
#pragma once

#include "driver/lsp/snapshot.h"
#include "driver/lsp/transport.h"

#include <atomic>
#include <thread>

namespace kc::lsp {

class Proof {
public:
  /// Pushes a ProofEnded event when it ends, cancelled or not.
  Proof(std::string path, Files files, driver::CompileOptions options, EventQueue &events);
  /// Cancels it, and waits.
  ~Proof();

  void cancel() { cancelled_ = true; }
  bool isCancelled() const { return cancelled_; }
  bool hasEnded() const { return ended_; }

  const std::string path;
  const Files files;
  // Once it has ended: the program with the failures among its diagnostics, and a line of totals.
  std::shared_ptr<Snapshot> outcome;
  std::string summary;

private:
  void run(driver::CompileOptions options);

  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> ended_ = false;
  std::thread thread_;
};

} // namespace kc::lsp

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/receipt.hpp"

namespace hyperflow {

/// A named command of the project, from its config.
struct Check {
  std::string name;
  std::string run;
  std::string cwd;
  Strings paths;     // what it depends on, as `watches` reads them
  Strings outputs;   // what it may write
  Strings reports;   // globs, for runners that write their report to a fixed place
  Strings coverage;  // likewise
  Strings needs;     // checks that must have run on the same files, in the same place
  double timeout = 600;
  bool fixes = false;
  std::string enters;  // for a stage's entry hook, the stage

  // A benchmark: the first group of `measure` in the output is a number to keep within bounds.
  std::string measure;
  std::optional<double> min;
  std::optional<double> max;

  std::string definition;  // a digest of all the above

  bool only_if_affected = false;  // it is not run for a change that touches none of its `paths`
  bool on_fleet = false;

  [[nodiscard]] bool promises_report() const {
    return !reports.empty() || has_text(run, "{report}");
  }
  [[nodiscard]] bool promises_coverage() const {
    return !coverage.empty() || has_text(run, "{coverage}");
  }
  [[nodiscard]] bool runs_tests() const {
    const std::string words = lower(name + " " + run);
    return !fixes && (promises_report() || has_text(words, "test") || has_text(words, "spec"));
  }
  /// A package's or a script's name may have "test" in it, whatever the check does.
  [[nodiscard]] bool lacks_test_report() const {
    const std::string kind = lower(name.substr(name.rfind('-') + 1));
    return runs_tests() && !promises_report() &&
           !contains(Strings{"lint", "format", "typecheck", "build"}, kind);
  }
};

/// Source files to break in a copy, to see whether a check there runs the copy's own code.
struct Canary {
  Purpose against{};  // the run whose tree is broken, and whose result must then change
  Strings packages;   // folders; empty text is the root
  Strings extensions;

  [[nodiscard]] std::string name() const {
    return join(packages, " ") + ":" + join(extensions, " ");
  }
};

/// What tells a test that lacked a name on the base from one that met a fault there.
struct ChangedNames {
  std::string new_tests;   // the lines that the change adds to tests
  std::string old_source;  // the other changed source files, as they were
  Strings new_functions;   // each without its class
};

/// All that is known of one check, for the change as it stands.
struct CheckResult {
  Check check;
  std::vector<Receipt> receipts;        // at most one for each purpose and part
  Purpose deciding = Purpose::working;  // `commit` where the check would see a difference
  std::vector<Canary> canaries;
  bool any_failure_is_red = false;  // as for a feature, whose tests use names that the base lacks
  ChangedNames names;               // where a red test is asked
  bool unaffected = false;  // the change touches nothing that it depends on, so it is not run

  /// Null where that run has not been made.
  [[nodiscard]] const Receipt* find(Purpose purpose, std::string_view part = {}) const {
    const auto found = std::ranges::find_if(receipts, [&](const Receipt& receipt) {
      return receipt.purpose == purpose && receipt.part == part;
    });
    return found == receipts.end() ? nullptr : &*found;
  }
  [[nodiscard]] const Receipt* now() const { return find(deciding); }
  [[nodiscard]] const Receipt* base() const { return find(Purpose::base); }
  [[nodiscard]] const Receipt* red() const { return find(Purpose::red); }
};
using CheckResults = std::vector<CheckResult>;

}  // namespace hyperflow

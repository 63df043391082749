#include "triage/check_advice.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "model/watched_paths.hpp"
#include "triage/detect.hpp"
#include "triage/missing_programs.hpp"

namespace hyperflow::triage {
namespace {

std::string quoted_names(Strings names) {
  for (auto& name : names) name = "`" + name + "`";
  return list_some(names);
}

// Detection is written down once, and dependencies change later.
void advise_on_paths(Project& project, const std::vector<Check>& checks,
                     std::vector<CheckAdvice>& advice) {
  if (std::ranges::all_of(checks, [](const Check& check) { return check.paths.empty(); })) return;
  const Tree tree(project);
  const Json detected = detect_checks(tree);
  for (const Check& check : checks) {
    Strings missed;
    for (const auto& folder : strings_of(member(member(detected, check.name), "paths"))) {
      if (folder.ends_with('/') && tree.has_prefix(folder) && !watches(check.paths, folder + "."))
        missed.push_back(folder);
    }
    if (missed.empty()) continue;
    advice.push_back({CheckAdvice::Kind::missed_dependency,
                      fmt::format("`{}` depends on {}, but an edit there does not run it",
                                  check.name, list_some(missed)),
                      "add that to the end of its `paths`"});
  }
}

}  // namespace

std::vector<CheckAdvice> advise_on_checks(Project& project, const std::vector<Check>& checks) {
  std::vector<CheckAdvice> advice;
  std::map<std::string, Strings> wanted_by;
  Strings unreported;
  for (const Check& check : checks) {
    for (const auto& program : missing_programs(check, project.root(), project.host().env))
      wanted_by[program].push_back(check.name);
    if (check.lacks_test_report() && check.measure.empty()) unreported.push_back(check.name);
  }
  for (const auto& [program, names] : wanted_by) {
    advice.push_back(
        {CheckAdvice::Kind::missing_program,
         fmt::format("{} cannot run: {} is not installed", quoted_names(names), program),
         "install it, or change the command in .hyperflow/config.json"});
  }
  if (!unreported.empty()) {
    advice.push_back({CheckAdvice::Kind::missing_report,
                      fmt::format("no test report comes from {}, so only the exit code counts",
                                  quoted_names(unreported)),
                      "have the runner write JUnit XML or TAP to {report}"});
  }
  advise_on_paths(project, checks, advice);
  return advice;
}

}  // namespace hyperflow::triage

#include "proof/claims.hpp"

#include <fmt/format.h>

#include "checks/failures.hpp"
#include "checks/judge.hpp"
#include "checks/red.hpp"
#include "checks/untested.hpp"

namespace hyperflow::proof {
namespace {

using enum Standing;

CheckSummary summary_of(const Receipt& receipt) {
  CheckSummary summary{receipt.check,
                       receipt.command,
                       receipt.outcome,
                       receipt.place,
                       receipt.has_report,
                       receipt.count(TestOutcome::passed),
                       receipt.failed(),
                       receipt.count(TestOutcome::skipped),
                       {},
                       receipt.measured,
                       receipt.pod};
  if (receipt.coverage) summary.coverage = receipt.coverage->percent();
  return summary;
}

std::string figures_of(const Receipt& receipt) {
  std::string text = receipt.place == Place::copy ? " in a copy of the commit" : "";
  if (receipt.pod) text = fmt::format(" on the fleet, in the image `{}`", receipt.pod->image);
  if (receipt.has_report) {
    text += fmt::format(", {} ({} failed, {} skipped)", counted(receipt.total(), "test"),
                        receipt.failed(), receipt.count(TestOutcome::skipped));
  }
  if (receipt.coverage) text += fmt::format(", {:.1f}% covered", receipt.coverage->percent());
  if (receipt.measured) text += fmt::format(", measured {}", *receipt.measured);
  if (receipt.flaky) text += ". Flaky: it had failed on the same files";
  return text;
}

// Nothing for a failure that blocks, which is told as a blocker.
std::optional<Claim> claim_about(const CheckResult& result, const checks::ChangeFacts& facts,
                                 bool green) {
  const std::string& name = result.check.name;
  const Receipt* now = result.now();
  if (now == nullptr)
    return Claim{not_checked, Topic::check, fmt::format("`{}` did not run.", name)};
  if (now->passed()) {
    return Claim{proven, Topic::check,
                 fmt::format("`{}` passed{}. Command: `{}`", name, figures_of(*now),
                             clip(now->command, 100))};
  }
  if (checks::is_excused(result, facts.waived)) {
    return Claim{waived, Topic::check,
                 fmt::format("`{}` fails as the base does{}. Known failures, waived: {}", name,
                             figures_of(*now), list_some(checks::failures_of(result).known))};
  }
  if (!green) return std::nullopt;
  return Claim{forced, Topic::check,
               fmt::format("`{}` {}{}.", name, now->is_answer() ? "FAILED" : "COULD NOT RUN",
                           figures_of(*now))};
}

void add_test_gaps(const checks::ChangeFacts& facts, const checks::Policy& policy, Proof& proof) {
  const checks::TestGaps gaps = checks::test_gaps_of(facts, policy);
  if (gaps.noticed > 0)
    proof.claims.push_back({proven, Topic::tests,
                            fmt::format("The tests notice a stub in place of {}.",
                                        counted(gaps.noticed, "function"))});
  for (const Blocker& blocker : gaps.blockers) {
    const auto who = policy.accepted.find(blocker.digest);
    if (who != policy.accepted.end())
      proof.claims.push_back({waived, Topic::tests,
                              fmt::format("Accepted by {}: {}.", who->second, blocker.subject),
                              blocker.locations});
  }
  if (policy.proof == ProofLevel::off && !policy.kind_owes_red) return;
  const bool owes = checks::red_asked(facts, policy) != checks::RedTest::not_asked;
  proof.claims.push_back({owes ? history : not_checked, Topic::red_test,
                          (policy.kind.empty() ? "No kind of change was claimed"
                                               : "The kind of change claimed is " + policy.kind) +
                              (owes ? "." : "; no test had to fail on the base.")});
}

}  // namespace

Proof proof_of(const checks::ChangeFacts& facts, const checks::Policy& policy) {
  Proof proof{.base = facts.base, .tree = facts.commit, .files = facts.change.size()};
  const auto add = [&](Standing standing, Topic topic, std::string text) {
    proof.claims.push_back({standing, topic, std::move(text)});
  };
  const bool green = checks::checks_are_green(facts, policy);
  const bool any_applies = !std::ranges::all_of(facts.results, &CheckResult::unaffected);
  proof.proven = any_applies;
  for (const CheckResult& result : facts.results) {
    if (result.unaffected) continue;  // a notice names these
    if (auto claim = claim_about(result, facts, green)) proof.claims.push_back(std::move(*claim));
    proof.proven = proof.proven && checks::is_excused(result, facts.waived);
    if (result.now() != nullptr) proof.checks.push_back(summary_of(*result.now()));
    if (result.check.lacks_test_report()) {
      add(not_checked, Topic::tests,
          fmt::format("`{}` writes no test report, so only its exit code counts.",
                      result.check.name));
    }
  }
  if (!any_applies) add(not_checked, Topic::check, "No check ran: this change is unverified.");
  if (checks::red_asked(facts, policy) != checks::RedTest::not_asked && !facts.results.empty()) {
    const bool shown = checks::redness_of(facts.results) == checks::Redness::shown;
    add(shown ? proven : not_checked, Topic::red_test,
        shown ? "A test fails on the base and passes now."
              : "No test was seen to fail on the base.");
  }
  if (green) add_test_gaps(facts, policy, proof);
  if (facts.edits.weakenings.empty() && facts.edits.edited.empty() && facts.edits.unread.empty() &&
      !facts.accepts_weakening)
    add(proven, Topic::tests, "No weakened test was found.");
  checks::Ruling secrets;
  checks::judge_secrets(facts, {.secret_patterns = policy.secret_patterns}, secrets);
  if (secrets.objections.empty())
    add(proven, Topic::secrets, "No secret was found in the added lines.");
  for (Notice& notice : checks::notices_of(facts, policy)) {
    proof.claims.push_back({not_checked,
                            notice.code == NoticeCode::left_out ? Topic::files : Topic::tests,
                            std::move(notice.message), std::move(notice.locations)});
  }
  return proof;
}

}  // namespace hyperflow::proof

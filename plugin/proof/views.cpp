#include "proof/views.hpp"

#include <fmt/format.h>

#include <map>

namespace hyperflow::proof {
namespace {

// One for each Standing.
constexpr std::array<std::string_view, enum_names(Standing{}).size()> headings{
    "FORCED: the person let this through a shut gate",
    "Proven",
    "Approved",
    "Waived",
    "Not checked",
    "History"};

std::string_view heading_of(Standing standing) {
  return headings.at(static_cast<std::size_t>(standing));
}

// The limit is for each topic, so that a workspace's many checks hide nothing else.
std::string record_section(const Proof& proof, Standing standing) {
  constexpr std::size_t most = 12;
  std::map<Topic, std::size_t> seen;
  std::string lines;
  std::size_t more = 0;
  for (const Claim& claim : proof.claims) {
    if (claim.standing != standing) continue;
    if (++seen[claim.topic] > most) {
      ++more;
    } else {
      lines += "- " + replace_all(claim.text, "\n", " ") + "\n";
    }
  }
  if (more > 0) lines += fmt::format("- And {} more.\n", more);
  return lines.empty() ? "" : fmt::format("\n## {}\n\n{}", heading_of(standing), lines);
}

// Names and output come from the change, so they must not be read as Markdown or HTML.
std::string as_markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (has_text("\\`*_[]<>|&@~", {&c, 1})) escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

std::string summary_row(const CheckSummary& check) {
  std::string outcome = replace_all(name_of(check.outcome), "_", " ");
  if (check.pod) outcome += ", on the fleet in " + as_markdown_text(check.pod->image);
  return fmt::format("| {} | {} | {} | {} |\n", as_markdown_text(check.name),
                     check.outcome == RunOutcome::passed ? outcome : "**" + outcome + "**",
                     check.has_report ? fmt::format("{} passed, {} failed, {} skipped",
                                                    check.passed, check.failed, check.skipped)
                                      : "",
                     check.coverage ? fmt::format("{:.1f}%", *check.coverage) : "");
}

std::string summary_section(const Proof& proof, Standing standing) {
  std::string lines;
  for (const Claim& claim : proof.claims) {
    const bool in_table = claim.topic == Topic::check && standing == Standing::proven;
    if (claim.standing == standing && !in_table)
      lines += "- " + as_markdown_text(replace_all(claim.text, "`", "")) + "\n";
  }
  return lines.empty() ? "" : fmt::format("\n### {}\n\n{}", heading_of(standing), lines);
}

}  // namespace

std::string record_of(const Proof& proof) {
  return fmt::format(
             "# Record: {}\n\n> {}\n\n{} workflow, {} flow{}. {} changed, from snapshot `{}` to "
             "`{}`.\n",
             proof.item, replace_all(proof.request, "\n", " "), proof.workflow, proof.flow,
             proof.score ? fmt::format(", score {}", *proof.score) : "",
             counted(proof.files, "file"), proof.base.substr(0, 10), proof.tree.substr(0, 10)) +
         claims_of(proof);
}

std::string claims_of(const Proof& proof) {
  std::string text;
  for (std::size_t i = 0; i < headings.size(); ++i)
    text += record_section(proof, static_cast<Standing>(i));
  return text;
}

std::string summary_of(const Proof& proof, const Blockers& blockers, const CommitId& base) {
  std::string text = fmt::format("## Hyperflow: {}\n\n{} changed since {}.\n",
                                 blockers.empty() ? "pass" : "blocked",
                                 counted(proof.files, "file"), base.substr(0, 12));
  if (!proof.checks.empty()) text += "\n| Check | Result | Tests | Coverage |\n|---|---|---|---|\n";
  for (const CheckSummary& check : proof.checks) text += summary_row(check);
  if (!blockers.empty()) text += "\n### Blockers\n";
  for (const Blocker& blocker : blockers) {
    text += fmt::format("\n`{}`\n\n", name_of(blocker.code));
    const std::string message = replace_all(worded(blocker, Reader::ci), "\r", "\n");
    for (const auto line : lines_of(message)) text += fmt::format("    {}\n", line);
  }
  for (std::size_t i = 0; i < headings.size(); ++i)
    text += summary_section(proof, static_cast<Standing>(i));
  return text;
}

Strings claims_with(const Proof& proof, Standing standing) {
  Strings texts;
  for (const Claim& claim : proof.claims) {
    if (claim.standing == standing) texts.push_back(claim.text);
  }
  return texts;
}

}  // namespace hyperflow::proof

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqlite.hpp"
#include "base/text.hpp"
#include "bus/message.hpp"
#include "project/project.hpp"

namespace hyperflow::bus {

/// Makes an agent a known recipient on the item.
void join_item(Database& db, std::string_view item, std::string_view agent);

/// Agents that have unread messages, with how many.
[[nodiscard]] std::map<std::string, std::int64_t> unread(Database& db, std::string_view item);
[[nodiscard]] std::int64_t unread_by(Database& db, std::string_view item, std::string_view agent);

/// One line for each request that has no reply: its id, sender, recipient and subject.
[[nodiscard]] Strings unanswered(Database& db, std::string_view item);

/// Commits the message, wakes its readers and writes its file; returns it with its id. Throws
/// invalid_argument for an unknown recipient, listing the known ones, and changes nothing then.
Message send(Project& project, std::string_view item, Message message);

/// Writes a stored message's file. A failure is only logged.
void keep_as_file(const Repository& repository, std::string_view item, const Message& message);

/// The open request to this message's sender whose timestamp it cites; 0 if there is none.
[[nodiscard]] std::int64_t cited_request(Database& db, std::string_view item,
                                         const Message& message);

struct Delivery {
  std::vector<Message> messages;  // in the order they were sent
  std::int64_t more = 0;          // how many did not fit
};

/// An agent's unread messages, or all of theirs since `after`, as many as fit `bytes` as JSON and
/// at least one. Those given are marked read, so two readers of one name never get the same
/// message.
[[nodiscard]] Delivery receive(Database& db, std::string_view item, std::string_view agent,
                               std::optional<std::int64_t> after, std::size_t bytes);

/// The item's latest `limit` messages, oldest first. Marks nothing read.
[[nodiscard]] std::vector<Message> messages_of(Database& db, std::string_view item,
                                               std::int64_t limit = -1);

}  // namespace hyperflow::bus

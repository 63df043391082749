#include "bus/mailbox.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "bus/wake.hpp"
#include "model/item.hpp"
#include "project/checkout_writer.hpp"

namespace hyperflow::bus {
namespace {

constexpr auto standing_agents = std::to_array<std::string_view>(
    {"all",    "orchestrator", "reviewer", "advocate", "alpha",   "beta", "gamma",
     "delta",  "epsilon",      "zeta",     "eta",      "theta",   "iota", "kappa",
     "lambda", "mu",           "nu",       "xi",       "omicron", "pi",   "rho",
     "sigma",  "tau",          "upsilon",  "phi",      "chi",     "psi",  "omega"});

constexpr std::string_view select_messages =
    "SELECT id, sender, recipient, subject, text, type, priority, reply_to, sent FROM messages ";

// With the item as ?1, the agent as ?2 and the last id already seen as ?3.
constexpr std::string_view addressed_since =
    "WHERE item = ?1 AND recipient IN (?2, 'all') AND id > ?3 AND (recipient = ?2 OR sender != ?2)";

constexpr std::string_view still_open = "WHERE item = ? AND type = 'request' AND answered = 0";

Message message_in(const Statement& row) {
  return {row.integer(0),
          row.text(1),
          row.text(2),
          row.text(3),
          row.text(4),
          parse_name<MessageType>(row.text(5)).value_or(MessageType::notification),
          parse_name<Priority>(row.text(6)).value_or(Priority::normal),
          row.integer(7),
          row.text(8)};
}

std::vector<Message> all_messages(Statement rows) {
  std::vector<Message> messages;
  while (rows.next()) messages.push_back(message_in(rows));
  return messages;
}

std::vector<Message> open_requests(Database& db, std::string_view item) {
  return all_messages(db.query(fmt::format("{}{} ORDER BY id", select_messages, still_open), item));
}

std::optional<std::int64_t> read_to(Database& db, std::string_view item, std::string_view agent) {
  Statement row = db.query("SELECT read_to FROM readers WHERE item = ? AND agent = ?", item, agent);
  return row.next() ? std::optional(row.integer(0)) : std::nullopt;
}

std::int64_t count_since(Database& db, std::string_view item, std::string_view agent,
                         std::int64_t id) {
  return db.integer(fmt::format("SELECT count(*) FROM messages {}", addressed_since), item, agent,
                    id);
}

void require_agent(std::string_view what, std::string_view name) {
  require_name(what, name);
  if (name == everyone) {
    fail(ErrorCode::invalid_argument, "`{}` cannot be `all`; give one agent's name", what);
  }
}

void require_recipient(Database& db, std::string_view item, const std::string& name) {
  if (contains(standing_agents, name) || read_to(db, item, name)) return;
  Strings known{"all", "orchestrator", "reviewer", "advocate", "alpha to omega"};
  Statement rows = db.query("SELECT agent FROM readers WHERE item = ?", item);
  while (rows.next()) {
    if (!contains(standing_agents, rows.text(0))) known.push_back(rows.text(0));
  }
  fail(ErrorCode::invalid_argument,
       "unknown recipient `{}`; use one of {}. An agent becomes known when it calls `dispatch` or "
       "`message_read`",
       clip(name, 80), list_some(known, 50));
}

// Only another agent's reply answers a request.
void note_reply(Database& db, std::string_view item, const Message& reply) {
  if (db.integer("SELECT 1 FROM messages WHERE id = ? AND item = ?", reply.reply_to, item) == 0) {
    fail(ErrorCode::not_found, "{} has no message {}; take `reply_to` from `message_read`", item,
         reply.reply_to);
  }
  db.run("UPDATE messages SET answered = 1 WHERE id = ? AND sender != ?", reply.reply_to,
         reply.from);
}

Delivery addressed_to(Database& db, std::string_view item, std::string_view agent,
                      std::int64_t since, std::size_t bytes) {
  // The ids come from the index alone; sorting whole rows would read every unread text.
  Statement ids = db.query(fmt::format("SELECT id FROM messages {} ORDER BY id", addressed_since),
                           item, agent, since);
  Statement row = db.prepare(fmt::format("{} WHERE id = ?", select_messages));
  Delivery delivery;
  std::size_t used = 0;
  while (ids.next()) {
    if (used <= bytes && row.bind(ids.integer(0)).next()) {
      Message message = message_in(row);
      used += dump_json(message).size() + 1;
      if (used <= bytes || delivery.messages.empty()) {
        delivery.messages.push_back(std::move(message));
        continue;
      }
    }
    ++delivery.more;
  }
  return delivery;
}

// A mark that a power cut undoes only repeats a message, so it need not wait for the disk.
class RelaxedCommits {
 public:
  explicit RelaxedCommits(Database& db) : db_(db) { db_.execute("PRAGMA synchronous = NORMAL"); }
  RelaxedCommits(const RelaxedCommits&) = delete;
  RelaxedCommits& operator=(const RelaxedCommits&) = delete;
  ~RelaxedCommits() { db_.execute("PRAGMA synchronous = FULL"); }

 private:
  Database& db_;
};

// False if another reader of the same name got there first.
bool mark_read(Database& db, std::string_view item, std::string_view agent, std::int64_t from,
               std::int64_t to) {
  const RelaxedCommits relaxed(db);
  db.run("UPDATE readers SET read_to = ? WHERE item = ? AND agent = ? AND read_to = ?", to, item,
         agent, from);
  return db.integer("SELECT changes()") == 1;
}

}  // namespace

void join_item(Database& db, std::string_view item, std::string_view agent) {
  if (agent.empty() || agent == everyone || read_to(db, item, agent)) return;
  db.run("INSERT OR IGNORE INTO readers (item, agent) VALUES (?, ?)", item, agent);
}

std::map<std::string, std::int64_t> unread(Database& db, std::string_view item) {
  std::map<std::string, std::int64_t> counts;
  Statement rows = db.query("SELECT agent, read_to FROM readers WHERE item = ?", item);
  while (rows.next()) {
    const std::int64_t count = count_since(db, item, rows.text(0), rows.integer(1));
    if (count > 0) counts.emplace(rows.text(0), count);
  }
  return counts;
}

std::int64_t unread_by(Database& db, std::string_view item, std::string_view agent) {
  return count_since(db, item, agent, read_to(db, item, agent).value_or(0));
}

Strings unanswered(Database& db, std::string_view item) {
  Strings lines;
  for (const Message& request : open_requests(db, item)) {
    lines.push_back(fmt::format("message {} from {} to {}: {}", request.id, request.from,
                                request.to, clip(request.subject, 100)));
  }
  return lines;
}

Message send(Project& project, std::string_view item, Message message) {
  require_agent("from", message.from);
  if (message.text.size() > limits::entry || message.subject.size() > limits::entry) {
    fail(ErrorCode::too_large, "the message is longer than the limit of 64 KiB; shorten it");
  }
  std::replace_if(
      message.subject.begin(), message.subject.end(), [](char c) { return c == '\n' || c == '\r'; },
      ' ');
  if (message.timestamp.empty()) message.timestamp = iso_time(now_ms());

  Waker waker(project.repository(), item, message.to == everyone ? "" : message.to);
  Database& db = project.state();
  Transaction transaction(db);
  require_recipient(db, item, message.to);
  if (message.reply_to != 0) note_reply(db, item, message);
  join_item(db, item, message.from);
  join_item(db, item, message.to);
  db.run(
      "INSERT INTO messages (item, sender, recipient, type, priority, reply_to, sent, subject, "
      "text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      item, message.from, message.to, name_of(message.type), name_of(message.priority),
      message.reply_to, message.timestamp, message.subject, message.text);
  message.id = db.last_row_id();
  transaction.commit();
  waker.wake();
  // Last, since no reader waits for it.
  keep_as_file(project.repository(), item, message);
  return message;
}

void keep_as_file(const Repository& repository, std::string_view item, const Message& message) {
  try {
    CheckoutWriter(repository, "message")
        .write_generated(message_file(item, message), write_message(message));
  } catch (const std::runtime_error& error) {
    // It was delivered, and an error would have it sent twice.
    log::write(log::Level::warn, "message {} has no file: {}", message.id, error.what());
  }
}

std::int64_t cited_request(Database& db, std::string_view item, const Message& message) {
  for (const Message& request : open_requests(db, item)) {
    const bool ours = request.from == message.to || message.to == everyone;
    const bool cited =
        has_text(message.text, request.timestamp) || has_text(message.subject, request.timestamp);
    if (ours && cited && (request.to == message.from || request.to == everyone)) return request.id;
  }
  return 0;
}

Delivery receive(Database& db, std::string_view item, std::string_view agent,
                 std::optional<std::int64_t> after, std::size_t bytes) {
  require_agent("agent", agent);
  while (true) {
    const auto mark = read_to(db, item, agent);
    if (!mark) {
      join_item(db, item, agent);
      continue;
    }
    Delivery delivery = addressed_to(db, item, agent, after.value_or(*mark), bytes);
    if (delivery.messages.empty() || delivery.messages.back().id <= *mark) return delivery;
    // Reading from further on must not mark what was skipped.
    const bool skips = after && *after > *mark &&
                       count_since(db, item, agent, *mark) > count_since(db, item, agent, *after);
    if (skips || mark_read(db, item, agent, *mark, delivery.messages.back().id)) return delivery;
  }
}

std::vector<Message> messages_of(Database& db, std::string_view item, std::int64_t limit) {
  return all_messages(db.query(
      fmt::format(
          "{} WHERE id IN (SELECT id FROM messages WHERE item = ? ORDER BY id DESC LIMIT ?) "
          "ORDER BY id",
          select_messages),
      item, limit));
}

}  // namespace hyperflow::bus

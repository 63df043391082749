#include <nlohmann/json.hpp>

#include "bus/mailbox.hpp"
#include "bus/wake.hpp"
#include "ops/handlers.hpp"
#include "ops/message_project.hpp"

namespace hyperflow::ops {
namespace {

constexpr std::size_t room_for_messages = limits::result - 1000;

// One message may be longer than a whole result. Its file has the rest.
Json fitted_message(const Repository& repository, std::string_view item, bus::Message message) {
  Json whole = message;
  if (dump_json(whole).size() <= room_for_messages) return whole;
  // Its sender may not have got that far.
  if (!stamp_of(repository.root / bus::message_file(item, message)))
    bus::keep_as_file(repository, item, message);
  message.subject = clip(message.subject, limits::kib);
  while (dump_json(message).size() > room_for_messages) {
    message.text = clip(message.text, message.text.size() * 9 / 10);
  }
  Json cut = message;
  cut["cut"] = true;
  cut["file"] = bus::message_file(item, message);
  return cut;
}

Json delivery_result(const Repository& repository, std::string_view item,
                     const bus::Delivery& delivery) {
  Json result{{"messages", Json::array()}};
  Strings next;
  for (const bus::Message& message : delivery.messages) {
    result["messages"].push_back(fitted_message(repository, item, message));
    if (message.type == bus::MessageType::request && next.empty()) {
      next.emplace_back("Answer each request with `message_send` and its id in `reply_to`.");
    }
  }
  if (delivery.more > 0) {
    result["more"] = delivery.more;
    result["total"] = delivery.more + static_cast<std::int64_t>(delivery.messages.size());
    next.push_back(fmt::format("For {} more, call again with `after`: {}.", delivery.more,
                               delivery.messages.back().id));
  }
  if (!next.empty()) result["next"] = join(next, " ");
  return result;
}

}  // namespace

Json message_read(Call& call) {
  const MessageProject kept(call);
  const std::string item = call.item();
  const std::string agent = call.text("agent");
  const auto after = call.has("after") ? std::optional(call.integer("after")) : std::nullopt;
  const Deadline deadline(call.wait());
  std::optional<bus::Waiter> waiter;
  bus::Delivery delivery;
  // A caller that has left would never see what was marked read for it.
  while (!call.caller().left()) {
    delivery = bus::receive(call.project().state(), item, agent, after, room_for_messages);
    if (!delivery.messages.empty() || deadline.passed()) break;
    if (!waiter) {
      waiter.emplace(call.project().repository(), item, agent);
    } else if (!waiter->wait(deadline.left() + Milliseconds(1))) {
      call.caller().progress("waiting for a message");
    }
  }
  return delivery_result(call.project().repository(), item, delivery);
}

}  // namespace hyperflow::ops

"""A message and its reply are stored together, so that simultaneous turns cannot mix."""

from contextlib import closing

import history
import model
import relay
import store


def take(conversation: store.Conversation, content: str, send: relay.Send) -> None:
    message: store.Message = {"role": "user", "content": content}
    with closing(model.stream(history.for_model([*conversation.messages, message]))) as pieces:
        reply = relay.pass_on(pieces, send)
    store.add(conversation, [message, reply])

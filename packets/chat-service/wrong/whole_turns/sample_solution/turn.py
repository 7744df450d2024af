"""Wrong: a message is stored before its reply, so simultaneous turns mix."""

from contextlib import closing

import history
import model
import relay
import store


def take(conversation: store.Conversation, content: str, send: relay.Send) -> None:
    message: store.Message = {"role": "user", "content": content}
    messages = history.for_model([*conversation.messages, message])
    store.add(conversation, [message])
    with closing(model.stream(messages)) as pieces:
        reply = relay.pass_on(pieces, send)
    store.add(conversation, [reply])

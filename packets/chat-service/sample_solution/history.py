"""What the model is shown of a conversation."""

from store import Message


def for_model(messages: list[Message]) -> list[Message]:
    return [{"role": message["role"], "content": message["content"]} for message in messages]

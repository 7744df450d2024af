"""Wrong: anyone who knows the id may use the conversation."""

from store import Conversation


def is_allowed(user: str, conversation: Conversation) -> bool:
    return True

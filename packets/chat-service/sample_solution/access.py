"""Who may read a conversation and add to it."""

from store import Conversation


def is_allowed(user: str, conversation: Conversation) -> bool:
    return conversation.owner == user

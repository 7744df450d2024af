"""The conversations. Each change is on disk before its function returns."""

import threading
from dataclasses import asdict, dataclass

import disk
import ids

Message = dict[str, str | bool]


@dataclass
class Conversation:
    id: str
    owner: str
    messages: list[Message]


lock = threading.Lock()
conversations = {saved["id"]: Conversation(**saved) for saved in disk.read("chats.json") or []}


def create(owner: str) -> str:
    conversation = Conversation(ids.new(), owner, [])
    with lock:
        conversations[conversation.id] = conversation
        save()
    return conversation.id


def find(conversation_id: str) -> Conversation | None:
    return conversations.get(conversation_id)


def add(conversation: Conversation, messages: list[Message]) -> None:
    with lock:
        conversation.messages = conversation.messages + messages
        save()


def save() -> None:
    disk.write("chats.json", [asdict(conversation) for conversation in conversations.values()])

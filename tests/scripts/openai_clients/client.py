"""Uses the endpoint as a user of OpenAI's Python package does. run.sh starts it."""

import datetime
import json
import sys
import unittest
import uuid
from typing import Literal

import openai
from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam
from pydantic import BaseModel, Field

PORT, FAULTY_PORT = map(int, sys.argv[1:])
TEXT = "This answer is scripted. No model read the prompt."
MESSAGES: list[ChatCompletionMessageParam] = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Book a trip."}]},
]


class Stop(BaseModel):
    city: str = Field(min_length=12)
    then: "Stop | None"


class Trip(BaseModel):
    id: uuid.UUID
    leaves: datetime.datetime
    seats: int = Field(gt=1, le=9)
    discount: float = Field(gt=0, lt=1)
    cabin: Literal["first", "second"]
    stops: list[Stop] = Field(min_length=2)


class Weather(BaseModel):
    city: str


TOOLS = [openai.pydantic_function_tool(Weather), openai.pydantic_function_tool(Trip)]


def connect(port: int, path: str = "/v1") -> openai.OpenAI:
    """The client checks each reply against the package's own types."""
    url = f"http://127.0.0.1:{port}{path}"
    return openai.OpenAI(
        base_url=url, api_key="hush", max_retries=0, timeout=60, _strict_response_validation=True
    )


def text_of(chunks: list[ChatCompletionChunk]) -> str:
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


class Answers(unittest.TestCase):
    client = connect(PORT)

    def test_a_completion_comes_under_either_base_url(self) -> None:
        for client in [self.client, connect(PORT, "")]:
            reply = client.chat.completions.create(model="any", messages=MESSAGES)
            self.assertEqual(reply.choices[0].message.content, TEXT)
            assert reply.usage
            self.assertEqual((reply.usage.prompt_tokens, reply.usage.completion_tokens), (5, 9))
            [model] = client.models.list()
            self.assertEqual(client.models.retrieve(model.id).id, "scripted")

    def test_a_stream_has_a_choice_in_every_chunk_unless_usage_is_asked_for(self) -> None:
        stream = self.client.chat.completions.create(model="any", messages=MESSAGES, stream=True)
        self.assertEqual("".join(chunk.choices[0].delta.content or "" for chunk in stream), TEXT)

    def test_the_helper_builds_up_a_stream_with_its_usage(self) -> None:
        with self.client.chat.completions.stream(
            model="any", messages=MESSAGES, stream_options={"include_usage": True}
        ) as stream:
            reply = stream.get_final_completion()
        assert reply.usage
        self.assertEqual((reply.choices[0].message.content, reply.usage.total_tokens), (TEXT, 14))

    def test_a_tool_is_called_and_its_result_gets_text(self) -> None:
        chat = self.client.chat.completions
        with chat.stream(model="any", messages=MESSAGES, tools=TOOLS) as stream:
            streamed = stream.get_final_completion()
        for reply in [streamed, chat.parse(model="any", messages=MESSAGES, tools=TOOLS)]:
            message = reply.choices[0].message
            [call] = message.tool_calls or []
            self.assertIsInstance(call.function.parsed_arguments, Trip)
            turns = MESSAGES + [json.loads(message.to_json(warnings=False))]
            turns.append({"role": "tool", "tool_call_id": call.id, "content": "Booked."})
            second = chat.create(model="any", messages=turns, tools=TOOLS)
            self.assertEqual(second.choices[0].message.content, TEXT)

    def test_a_structured_answer_parses(self) -> None:
        chat = self.client.chat.completions
        reply = chat.parse(model="any", messages=MESSAGES, response_format=Trip)
        self.assertIsInstance(reply.choices[0].message.parsed, Trip)

    def test_other_apis_are_not_found(self) -> None:
        refusal = self.assertRaisesRegex(openai.NotFoundError, "/v1/chat/completions")
        with refusal:
            self.client.responses.create(model="any", input="hi")
        with refusal:
            self.client.embeddings.create(model="any", input="hi")
        with refusal:
            self.client.completions.create(model="any", prompt="hi")


class Faults(unittest.TestCase):
    """In the order of the script that the faulty endpoint was given."""

    client = connect(FAULTY_PORT)

    def open(self, timeout: float = 60) -> openai.Stream[ChatCompletionChunk]:
        return self.client.chat.completions.create(
            model="any",
            messages=MESSAGES,
            stream=True,
            stream_options={"include_usage": True},
            timeout=timeout,
        )

    def test_a_stream_meets_each_fault(self) -> None:
        with self.assertRaises(openai.RateLimitError) as caught:
            self.open()
        self.assertEqual(caught.exception.type, "rate_limit_error")
        self.assertRaises(openai.AuthenticationError, self.open)
        self.assertRaises(openai.InternalServerError, self.open)
        self.assertRaisesRegex(openai.APIError, "a scripted failure", list, self.open())
        for length in [800, 602, 5 << 20]:
            self.assertEqual(len(text_of(list(self.open()))), length)
        self.assertEqual(text_of(list(self.open())), "Your key is hush")
        self.assertEqual({chunk.usage for chunk in self.open()}, {None})
        self.assertEqual(text_of(list(self.open())), TEXT)  # redirect
        self.assertRaises(openai.APIResponseValidationError, list, self.open())  # wrong-key
        self.assertRaises(json.JSONDecodeError, list, self.open())  # garbage
        self.assertRaises(openai.APIConnectionError, self.open)  # reset

        cut = self.open()
        self.assertEqual(text_of([next(cut), next(cut)]), "This")
        self.assertRaises(openai.APIConnectionError, list, cut)
        with self.open() as dripped:
            self.assertEqual(next(dripped).choices[0].delta.role, "assistant")
        self.assertRaises(openai.APITimeoutError, self.open, timeout=0.2)  # hang


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

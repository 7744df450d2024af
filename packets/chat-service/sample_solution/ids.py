"""Ids are random, so that no counter has to survive a crash."""

import secrets


def new() -> str:
    return secrets.token_hex(16)

"""Readers of other services' chats, and of any table of messages. None of them gives a Discord id."""

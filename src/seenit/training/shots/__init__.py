"""The shot network, which learns from generated edits of real footage."""

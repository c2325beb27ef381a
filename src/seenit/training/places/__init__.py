"""The place classifier of `seenit shots --method placenet`."""

"""The REST API and the review app: a thin layer on `Library`, with state of its own."""

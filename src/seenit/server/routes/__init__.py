"""The endpoints under /api/v1, one module a subject."""

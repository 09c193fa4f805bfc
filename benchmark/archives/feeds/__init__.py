"""One module an archive. Each function fills a `Plan` for its request."""
